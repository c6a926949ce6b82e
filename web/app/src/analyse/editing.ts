import { signal } from "@preact/signals";

import { api, type Move } from "../api.ts";
import { withMove } from "../game/edits.ts";
import { fieldsAt, type Game } from "../game/game.ts";
import { deleteGame, storedGame, storeGame } from "../game/library.ts";
import { type GameRecord, newId, numbering, recordOf } from "../game/record.ts";
import { remarkOf } from "../game/remark.ts";
import { analysing, type Table } from "../game/table.ts";
import { hasRoom } from "../game/table_turn.ts";
import { confirm } from "../ui/dialog.tsx";

// These would be untrue of a game with another main line, or make it one to be played on.
const TAGS_OF_THE_ORIGINAL = /^(Termination|PlyCount|TimeControl|WhiteType|BlackType)$/;

interface Change {
  before: Game;
  cursor: number;
  after: Game;
}

const changes = signal<Change[]>([]);

function current(): Game | undefined {
  return analysing.game.peek();
}

/** A game that was played or loaded stays as it is: another main line is given to a copy. */
export function edit(change: (game: Game) => Game, cursor?: number): void {
  const before = current();
  if (!before) return;
  let edited = change(before);
  const needsCopy = before.recorded && edited.end !== before.end;
  if (needsCopy) {
    if (!storedGame(before.id)) storeGame(recordOf(before));
    const tags = Object.entries(edited.tags).filter(([name]) => !TAGS_OF_THE_ORIGINAL.test(name));
    const copy = { id: newId(), tags: Object.fromEntries(tags), recorded: false, spent: 0 };
    edited = { ...edited, ...copy, result: "*" };
  }
  if (edited === before) return analysing.go(cursor ?? analysing.cursor.peek());
  const earlier = canUndo() ? changes.value : [];
  const from = analysing.cursor.peek();
  changes.value = [...earlier, { before, cursor: from, after: analysing.update(edited, cursor) }];
  if (needsCopy) analysing.remark.value = remarkOf("analyse.copied");
}

export function canUndo(): boolean {
  return changes.value.at(-1)?.after === analysing.game.value;
}

export function undo(): void {
  const last = changes.value.at(-1);
  if (!last || !canUndo()) return;
  const earlier = changes.value.slice(0, -1);
  const restored = analysing.update(last.before, last.cursor);
  changes.value = earlier.map((each) =>
    each.after === last.before ? { ...each, after: restored } : each,
  );
  if (last.before.recorded && !last.after.recorded) deleteGame(last.after.id);
}

export function tryMove(move: Move): void {
  const game = current();
  if (!game) return;
  const [longer, id] = withMove(game, analysing.cursor.peek(), move);
  edit(() => longer, id);
}

/** Adds the moves after the node `from`, and goes to the one at `shown` among them. */
export async function tryLine(game: Game, from: number, line: string[], shown = 0): Promise<void> {
  const fields = fieldsAt(game, from);
  const { played } = await api.game({ ...fields, moves: [...fields.moves, ...line] });
  if (current() !== game) return;
  let [longer, at, cursor] = [game, from, from];
  for (const [index, move] of played.slice(fields.moves.length).entries()) {
    if (!hasRoom(longer, at)) break;
    [longer, at] = withMove(longer, at, move);
    if (index <= shown) cursor = at;
  }
  edit(() => longer, cursor);
}

/** Says whether the analysis in hand may make way for another. */
export async function mayReplaceAnalysis(next?: GameRecord): Promise<boolean> {
  const id = analysing.record?.id;
  if (!id || id === next?.id || !storedGame(id)) return true;
  return confirm("games.replace_analysis", "games.replace", "games.stays");
}

/** Opens another page's game on the analysis page. It is the same game, and no copy. */
export async function analyse(table: Table): Promise<void> {
  if (!(await mayReplaceAnalysis(table.record))) return;
  const [game, record] = [table.game.peek(), table.record];
  if (!game || !record) return;
  const cursor = numbering(game).indexOf(table.cursor.peek());
  await analysing.open(record, { bottom: table.bottom.peek(), cursor });
  location.hash = "#/analyse";
}
