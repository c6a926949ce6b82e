import { signal } from "@preact/signals";
import type { VNode } from "preact";

import { arrowFor } from "../board/arrows.tsx";
import { FileActions, openOn } from "../game/file_actions.tsx";
import { type Game, mainLine, nodeAt } from "../game/game.ts";
import { MoveEntry, TurnBoard } from "../game/move_entry.tsx";
import { MoveList } from "../game/move_list.tsx";
import { NetworkChoice } from "../game/networks.tsx";
import { openFile, restoreOpenFile } from "../game/pgn_files.ts";
import { newRecord } from "../game/record.ts";
import { useStanding } from "../game/standing.ts";
import { Steps } from "../game/steps.tsx";
import { analysing } from "../game/table.ts";
import { turnAt } from "../game/table_turn.ts";
import { listed, occasionOf, titleOf } from "../game/titles.ts";
import { playFrom } from "../play/new_game_dialog.tsx";
import { route } from "../route.ts";
import { useTask } from "../tasks.ts";
import { Action, Notice } from "../ui/controls.tsx";
import { mayReplaceAnalysis, tryMove } from "./editing.ts";
import { arrowsFor, Comparison, EngineLines } from "./engine_view.tsx";
import { GameGraph } from "./game_graph.tsx";
import { analysisNetwork, chooseNetwork, useLiveSearch } from "./live_search.ts";
import { MoveTools } from "./move_tools.tsx";
import { PositionEditor, setUpFrom } from "./position_editor.tsx";
import { useReview } from "./review.ts";
import { BetterLine, NextMistake, ReviewCounts } from "./review_view.tsx";

// A small screen shows one of these at a time.
const PANES = ["moves", "engine", "review", "game"] as const;
const pane = signal<(typeof PANES)[number]>("moves");

function showBetterLine(): void {
  if (pane.value !== "review") pane.value = "moves";
}

function Title({ game }: { game: Game }): VNode {
  const games = openFile.value?.games ?? [];
  const at = games.findIndex(({ id }) => id === game.id);
  return (
    <div class="game-title" data-pane="game">
      <h1>
        {titleOf(game)}
        <small>{listed(occasionOf(game))}</small>
      </h1>
      {at >= 0 && (
        <div class="in-file" dir="ltr">
          <Action
            label="games.previous"
            enabled={at > 0}
            act={() => openOn(analysing, games[at - 1])}
          >
            ‹
          </Action>
          {`${at + 1}/${games.length}`}
          <Action
            label="games.next"
            enabled={at + 1 < games.length}
            act={() => openOn(analysing, games[at + 1])}
          >
            ›
          </Action>
        </div>
      )}
    </div>
  );
}

function Tabs(): VNode {
  return (
    <div class="tabs">
      {PANES.map((name) => (
        <Action
          label={`analyse.pane_${name}`}
          pressed={pane.value === name}
          act={() => (pane.value = name)}
        />
      ))}
    </div>
  );
}

async function startAfresh(): Promise<void> {
  if (await mayReplaceAnalysis()) await analysing.open(newRecord({}, false));
}

function Analysis({ game }: { game: Game }): VNode {
  const [cursor, remark] = [analysing.cursor.value, analysing.remark.value];
  const node = nodeAt(game, cursor);
  const turn = turnAt(analysing, game, tryMove);
  const standing = useStanding(turn.fields);
  const search = useLiveSearch(turn.fields);
  const verdicts = useReview(game);
  const verdict = verdicts[mainLine(game).findIndex(({ id }) => id === cursor)];
  const better = verdict?.better?.line[0];
  return (
    <main class="table analyse" data-shown={pane.value}>
      <TurnBoard
        turn={turn}
        bottom={analysing.bottom.value}
        last={node?.move}
        arrows={better ? [arrowFor(better)] : search && arrowsFor(search)}
        culprits={remark?.culprits}
      />
      <div class="under">
        <GameGraph game={game} verdicts={verdicts} />
        <Steps table={analysing} variations>
          <NextMistake game={game} verdicts={verdicts} onGo={showBetterLine} />
        </Steps>
      </div>
      <Tabs />
      <div class="panel">
        <div class="column">
          <Title game={game} />
          <ReviewCounts game={game} verdicts={verdicts} />
          <div class="status">
            <Notice text={remark?.text()} tone={remark?.tone} />
            {node && verdict && <BetterLine game={game} node={node} verdict={verdict} />}
          </div>
          <div class="list" data-pane="moves">
            <MoveList
              game={game}
              cursor={cursor}
              go={(id) => analysing.go(id)}
              whole
              judgements={verdicts.map(({ judgement }) => judgement)}
            />
          </div>
          <MoveTools game={game} cursor={cursor} />
        </div>
        <div class="column">
          <EngineLines position={turn.position} standing={standing} search={search} />
          <div class="comparison" data-pane="engine">
            <Comparison search={search} />
            <NetworkChoice value={analysisNetwork.value} choose={chooseNetwork} />
          </div>
          <div class="actions minor" data-pane="game">
            <FileActions table={analysing} />
            <Action label="setup.title" act={() => setUpFrom(turn.position.fen)} />
            <Action label="play.from_here" act={() => playFrom(game, cursor)} />
            <Action label="analyse.clear" act={startAfresh} />
          </div>
          <div data-pane="game">
            <MoveEntry turn={turn} />
          </div>
        </div>
      </div>
    </main>
  );
}

export function AnalysePage(): VNode {
  useTask(
    () => Promise.all([analysing.restore(() => [newRecord({}, false)]), restoreOpenFile()]),
    [],
  );
  const game = analysing.game.value;
  if (!game) return <main />;
  return route.value.details[0] === "position" ? <PositionEditor /> : <Analysis game={game} />;
}
