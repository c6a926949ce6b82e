import { useSignal } from "@preact/signals";
import type { VNode } from "preact";

import type { Color } from "../api.ts";
import { PieceIcon } from "../board/pieces.tsx";
import { opponent, PIECES } from "../board/placement.ts";
import { clockTime } from "../format.ts";
import { type Game, pathTo, positionAt } from "../game/game.ts";
import { availableNetwork, networkLabel } from "../game/networks.tsx";
import { playerName } from "../game/titles.ts";
import { t } from "../language.ts";
import { pause, useTask } from "../tasks.ts";
import { isRunning, timeLeft } from "./clocks.ts";
import { levelName, matchOf } from "./match.ts";

const LOW_MS = 10_000;
const TICK_MS = 100;

interface Props {
  game: Game;
  color: Color;
  cursor: number;
}

function Clock({ game, color, cursor }: Props): VNode | null {
  const running = isRunning(game);
  const ticks = useSignal(0);
  useTask(
    async (signal) => {
      for (; running; ++ticks.value) await pause(TICK_MS, signal);
    },
    [running],
  );
  void ticks.value;
  const left = timeLeft(game, color, running ? game.end : cursor);
  if (left === undefined) return null;
  const tenths = left < LOW_MS ? `.${Math.floor(left / 100) % 10}` : "";
  return (
    <span class={left < LOW_MS ? "clock low" : "clock"} dir="ltr" role="timer">
      {clockTime(left / 1000) + tenths}
    </span>
  );
}

/** A player's name, what they have captured, and their clock. */
export function PlayerBar(props: Props & { place: "top" | "bottom" }): VNode {
  const { game, color, cursor, place } = props;
  const match = matchOf(game);
  const isEngine = match && match.side !== color;
  const captures = pathTo(game, cursor)
    .flatMap(({ move }) => (move.captured && move.after.turn !== color ? [move.captured] : []))
    .sort((a, b) => PIECES.indexOf(a) - PIECES.indexOf(b));
  const toMove = game.result === "*" && positionAt(game, game.end).turn === color;
  return (
    <div class={`player ${place}${toMove ? " to-move" : ""}`}>
      <span class="name">
        {isEngine ? (
          `${t("app.name")} · ${levelName(match.level)}`
        ) : (
          <bdi>{playerName(game, color) ?? t(`color.${color}`)}</bdi>
        )}
        {isEngine && (
          <small>
            {" "}
            · <bdi>{networkLabel(match.network ?? availableNetwork())}</bdi>
          </small>
        )}
      </span>
      <span class="captures">
        {captures.map((piece) => (
          <PieceIcon color={opponent(color)} piece={piece} />
        ))}
      </span>
      <Clock {...props} />
    </div>
  );
}
