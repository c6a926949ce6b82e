import type { Move } from "../api.ts";
import { info } from "../connection.ts";
import { fieldsAt, type Game, pathTo, positionAt } from "./game.ts";
import type { Turn } from "./move_entry.tsx";
import { remarkOf } from "./remark.ts";
import type { Table } from "./table.ts";

/** Whether the server would still open the game with one more move here. */
export function hasRoom(game: Game, at: number): boolean {
  const { plies = Infinity, variation_moves = Infinity } = info.peek()?.limits ?? {};
  // Any line may become the main one, so every move is counted.
  return pathTo(game, at).length < plies && game.nodes.length < variation_moves;
}

/** The turn at a table's cursor. */
export function turnAt(table: Table, game: Game, take: (move: Move) => unknown): Turn {
  const at = table.cursor.value;
  const fields = fieldsAt(game, at);
  const say: Turn["say"] = (remark) => (table.remark.value = remark);
  const isCurrent = (): boolean => {
    const now = table.game.peek();
    if (now?.id !== game.id || now.result !== game.result) return false;
    return String(fieldsAt(now, table.cursor.peek()).moves) === String(fields.moves);
  };
  const object = hasRoom(game, at) ? undefined : () => say(remarkOf("game.full", "bad"));
  return { fields, position: positionAt(game, at), isCurrent, take, say, object };
}
