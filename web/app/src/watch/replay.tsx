import { useSignal } from "@preact/signals";
import type { VNode } from "preact";

import { analyse } from "../analyse/editing.ts";
import { api, type SelfplayGame } from "../api.ts";
import { Board } from "../board/board.tsx";
import { info } from "../connection.ts";
import { childrenOf, type Game, nodeAt, positionAt, START } from "../game/game.ts";
import { MoveList } from "../game/move_list.tsx";
import { type GameRecord, newRecord } from "../game/record.ts";
import { Steps } from "../game/steps.tsx";
import { watching } from "../game/table.ts";
import { lengthOf, listed } from "../game/titles.ts";
import { lookUp, t } from "../language.ts";
import { pause, useTask } from "../tasks.ts";
import { Action, Field, Select } from "../ui/controls.tsx";

const MOVE_MS = 700;
const RETRY_MS = 3000;

function recordOfSelfplay({ ending, ...game }: SelfplayGame): GameRecord {
  const Site = info.peek()?.run?.split("/").findLast(Boolean);
  const tags = { Event: "Self-play", Site, White: "Shahmat", Black: "Shahmat", Ending: ending };
  return newRecord({ ...game, tags }, true);
}

function labelOf(game: GameRecord): string {
  const { result = "*", tags: { Ending = "" } = {} } = game;
  return listed([result, lookUp(`short.${Ending}`) ?? Ending, lengthOf(game)]);
}

async function playThrough(game: Game, signal: AbortSignal): Promise<void> {
  if (watching.cursor.peek() === game.end) watching.go(START);
  while (watching.cursor.peek() !== game.end) {
    watching.go(childrenOf(game, watching.cursor.peek())[0]?.id ?? game.end);
    await pause(MOVE_MS, signal);
  }
}

/** The run's newest self-play games, on a board. */
export function Replay(): VNode | null {
  const recent = useSignal<GameRecord[]>([]);
  const isPlaying = useSignal(false);
  const open = (record?: GameRecord): unknown => {
    isPlaying.value = false;
    return record && watching.open(record, { bottom: watching.bottom.peek(), cursor: START });
  };
  const refresh = async (signal?: AbortSignal): Promise<GameRecord | undefined> => {
    recent.value = (await api.runGames(signal)).games.map(recordOfSelfplay);
    return recent.value[0];
  };
  useTask(async (signal) => {
    let newest;
    while (!(newest = await refresh(signal))) await pause(RETRY_MS, signal);
    await watching.restore(() => [newest, { cursor: START }]);
    if (watching.record?.tags?.Site !== newest.tags?.Site) await open(newest);
  }, []);
  const game = watching.game.value;
  useTask(
    async (signal) => {
      if (game && isPlaying.value) await playThrough(game, signal);
      isPlaying.value = false;
    },
    [isPlaying.value],
  );
  const shown = watching.record;
  if (!game || !shown) return null;
  const cursor = watching.cursor.value;
  const same = recent.value.find(({ moves }) => String(moves) === String(shown.moves));
  const choices = same
    ? recent.value.map((each) => (each === same ? shown : each))
    : [shown, ...recent.value];
  const stop = (): void => void (isPlaying.value = false);
  return (
    <section class="card replay">
      <h2>{t("watch.recent_games")}</h2>
      <Board
        position={positionAt(game, cursor)}
        bottom={watching.bottom.value}
        last={nodeAt(game, cursor)?.move}
      />
      <div class="replay-side">
        <Steps table={watching} stepped={stop} />
        <div class="actions minor">
          <Action
            label="watch.autoplay"
            pressed={isPlaying.value}
            act={() => (isPlaying.value = !isPlaying.value)}
          />
          <Action label="watch.newer_games" act={async () => open(await refresh())} />
          <Action label="play.analyse" act={() => analyse(watching)} />
        </div>
        <Field label={t("watch.game")}>
          <Select
            name="game"
            options={choices.map((each) => [each.id, labelOf(each)] as const)}
            value={game.id}
            choose={(id) => open(choices.find((each) => each.id === id))}
          />
        </Field>
        <MoveList
          game={game}
          cursor={cursor}
          go={(id) => {
            stop();
            watching.go(id);
          }}
        />
      </div>
    </section>
  );
}
