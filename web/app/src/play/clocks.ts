// Each move carries its player's clock, so taking moves back restores both clocks.
import { effect } from "@preact/signals";

import type { Color } from "../api.ts";
import { away, ping } from "../connection.ts";
import { clockOf } from "../game/comments.ts";
import { type Game, mainLine, pathTo, positionAt } from "../game/game.ts";
import { playing } from "../game/table.ts";
import { pause } from "../tasks.ts";
import { matchOf, TIME_FORFEIT } from "./match.ts";

const CHARGE_MS = 1000;

/** Time that is shown as passing, but is charged only once the server has been heard from. */
let uncharged: { turn: string; since: number } | undefined;

const turnOf = ({ id, end, result }: Game): string => `${id} ${end} ${result}`;

export function timeControl(game: Game): { base: number; increment: number } | undefined {
  const [minutes = 0, seconds = 0] = matchOf(game)?.clock.split("+").map(Number) ?? [];
  return minutes ? { base: minutes * 60_000, increment: seconds * 1000 } : undefined;
}

/** Each side's first move is free. */
export function isRunning(game: Game): boolean {
  const timed = mainLine(game).filter(({ comment }) => clockOf(comment) !== undefined);
  return game.result === "*" && timed.length >= 2 && Boolean(timeControl(game));
}

function spentOn(game: Game): number {
  const more = uncharged?.turn === turnOf(game) ? performance.now() - uncharged.since : 0;
  return (game.spent ?? 0) + more;
}

/** In milliseconds, after the move `at`. Nothing if the game has no clocks. */
export function timeLeft(game: Game, color: Color, at = game.end): number | undefined {
  const own = pathTo(game, at).filter(({ move }) => move.after.turn !== color);
  const last = own.findLast(({ comment }) => clockOf(comment) !== undefined);
  const left = clockOf(last?.comment) ?? timeControl(game)?.base;
  if (left === undefined || at !== game.end || positionAt(game, at).turn !== color) return left;
  return game.tags.Termination === TIME_FORFEIT ? 0 : Math.max(0, left - spentOn(game));
}

/** Runs the clock of the side to move, while the page is open and the server there, to zero. */
export async function runDown(game: Game, signal: AbortSignal): Promise<void> {
  const turn = turnOf(game);
  const now = (): Game => playing.game.peek() ?? game;
  const left = (): number => timeLeft(now(), positionAt(game, game.end).turn) ?? Infinity;
  const charge = (): void => {
    if (uncharged?.turn !== turn || turnOf(now()) !== turn) return;
    const spent = Math.round(spentOn(now()));
    uncharged.since = performance.now();
    playing.noteSpent(spent);
  };
  const stopWatching = effect(() => {
    uncharged = away.value ? undefined : { turn, since: performance.now() };
  });
  addEventListener("pagehide", charge, { signal });
  addEventListener("pageshow", () => uncharged && (uncharged.since = performance.now()), {
    signal,
  });
  signal.addEventListener("abort", () => {
    charge();
    stopWatching();
    if (uncharged?.turn === turn) uncharged = undefined;
  });
  for (;;) {
    await pause(away.peek() ? CHARGE_MS : Math.min(CHARGE_MS, left()), signal);
    const heard = await ping();
    signal.throwIfAborted();
    if (heard) charge();
    if (heard && left() === 0) return;
  }
}
