// What happens in a game against the engine: its moves, and every way in which it can end.
import { api, type Move, type Result, type Search, type SearchFields, type Tags } from "../api.ts";
import { arrowFor } from "../board/arrows.tsx";
import { opponent } from "../board/placement.ts";
import { ApiError } from "../connection.ts";
import { withClock } from "../game/comments.ts";
import { endingAt, withMove, withNotes } from "../game/edits.ts";
import { fieldsAt, type Game, mainLine, type Node, nodeAt, positionAt } from "../game/game.ts";
import { remarkOf } from "../game/remark.ts";
import { standingOf } from "../game/standing.ts";
import { playing } from "../game/table.ts";
import { hasRoom } from "../game/table_turn.ts";
import { pause, PREFERS_STILLNESS } from "../tasks.ts";
import { isRunning, runDown, timeControl, timeLeft } from "./clocks.ts";
import { LEVELS, lossFor, type Match, matchOf, TIME_FORFEIT } from "./match.ts";

// A reply that comes at once is easy to miss.
const LEAST_THINKING_MS = PREFERS_STILLNESS ? 0 : 350;
const UNTIMED_MOVE_MS = 1500;
const FIRST_MOVE_FOR_A_DRAW = 11;

/** The game as it is now, unless it has gone on or been replaced since. */
function unchanged(game: Game): Game | undefined {
  const now = playing.game.peek();
  return now?.id === game.id && now.end === game.end && now.result === game.result
    ? now
    : undefined;
}

function tagsWithout(tags: Tags, ...names: string[]): Tags {
  return Object.fromEntries(Object.entries(tags).filter(([name]) => !names.includes(name)));
}

export function finish(game: Game, result: Result, termination = "normal"): void {
  const now = unchanged(game);
  if (now?.result === "*")
    playing.update({ ...now, result, tags: { ...now.tags, Termination: termination } });
}

async function fallFlag(game: Game): Promise<void> {
  const loser = positionAt(game, game.end).turn;
  const { bare_king } = await standingOf(fieldsAt(game, game.end));
  finish(game, bare_king[opponent(loser)] ? "1/2-1/2" : lossFor(loser), TIME_FORFEIT);
}

export async function play(before: Game, move: Move): Promise<void> {
  const game = unchanged(before);
  if (!game) return;
  const control = timeControl(game);
  const left = timeLeft(game, positionAt(game, game.end).turn);
  if (control && left === 0) return fallFlag(game);
  const [longer, id] = withMove(game, game.end, move);
  const next = {
    ...endingAt(longer, id),
    recorded: true,
    spent: 0,
    tags: tagsWithout(game.tags, "PlyCount"),
  };
  const clock = (left ?? 0) + (control && isRunning(game) ? control.increment : 0);
  const comment = control && withClock(nodeAt(next, id)?.comment, clock);
  playing.update(comment ? withNotes(next, id, { comment }) : next, id);
}

export function moveToTakeBack(game: Game, { side }: Match): Node | undefined {
  return mainLine(game).findLast(({ move }) => move.after.turn !== side);
}

/** The moves stay in the game, as a variation. */
export function takeBack(game: Game, match: Match): void {
  const end = moveToTakeBack(game, match)?.parent;
  if (end === undefined) return;
  const tags = tagsWithout(game.tags, "Termination", "PlyCount");
  playing.update({ ...endingAt(game, end), tags, result: "*", spent: 0 }, end);
}

async function search(
  game: Game,
  limits: SearchFields,
  signal?: AbortSignal,
): Promise<Search & { gone?: true }> {
  const fields = { ...fieldsAt(game, game.end), ...limits };
  try {
    return await api.search({ ...fields, network: matchOf(game)?.network }, signal);
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 404)) throw error;
    return { ...(await api.search(fields, signal)), gone: true };
  }
}

async function reply(game: Game, match: Match, legal: Move[], signal: AbortSignal): Promise<void> {
  const time = isRunning(game)
    ? { clock: timeLeft(game, opponent(match.side)), increment: timeControl(game)?.increment }
    : { movetime: UNTIMED_MOVE_MS };
  const [{ best, gone }] = await Promise.all([
    search(game, { elo: LEVELS[match.level], ...time }, signal),
    pause(match.clock ? 0 : LEAST_THINKING_MS, signal),
  ]);
  const move = legal.find(({ uci }) => uci === best);
  const now = unchanged(game);
  if (!move || !now) return;
  if (gone) playing.update({ ...now, tags: tagsWithout(now.tags, "Network") });
  await play(playing.game.peek() ?? now, move);
  if (gone) playing.remark.value = remarkOf("network.gone");
}

/** Sees the game through one turn. */
export async function oversee(game: Game, signal: AbortSignal): Promise<void> {
  const match = matchOf(game);
  if (!match || game.result !== "*") return;
  const { ending, result, legal } = await standingOf(fieldsAt(game, game.end));
  signal.throwIfAborted();
  if (ending) return finish(game, result);
  if (isRunning(game))
    void runDown(game, signal).then(() => (playing.isBehind ? undefined : fallFlag(game)));
  if (positionAt(game, game.end).turn !== match.side && hasRoom(game, game.end))
    await reply(game, match, legal, signal);
}

/** On the user's turn. The engine agrees if it is losing, or is no better after the opening. */
export async function offerDraw(game: Game): Promise<void> {
  const [usersWin, , usersLoss] = (await search(game, { nodes: 5000, movetime: 500 })).wdl;
  const advantage = usersLoss - usersWin;
  const isEarly = positionAt(game, game.end).number < FIRST_MOVE_FOR_A_DRAW;
  if (advantage <= (isEarly ? -0.5 : 0.1)) finish(game, "1/2-1/2");
  else if (unchanged(game))
    playing.remark.value = remarkOf(isEarly ? "play.draw_too_early" : "play.draw_declined");
}

export async function hint(game: Game): Promise<void> {
  const [best] = (await search(game, { movetime: 400 })).moves;
  if (!unchanged(game)) return;
  playing.go(game.end);
  const remark = remarkOf("play.hint_text", "plain", { move: best.san });
  playing.remark.value = { ...remark, arrows: [arrowFor(best.uci)] };
}
