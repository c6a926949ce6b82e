import type { Move, Notes } from "../api.ts";
import {
  childrenOf,
  continuation,
  descendantsOf,
  type Game,
  isOnMainLine,
  type Node,
  nodeAt,
  pathTo,
  START,
} from "./game.ts";

/** A move that is there already is not added again. Gives its node's id too. */
export function withMove(game: Game, parent: number, move: Move): [Game, number] {
  const known = childrenOf(game, parent).find((node) => node.move.uci === move.uci);
  if (known) return [game, known.id];
  const id = game.nodes.reduce((most, node) => Math.max(most, node.id), START) + 1;
  const end = !game.recorded && parent === game.end ? id : game.end;
  return [{ ...game, nodes: [...game.nodes, { id, parent, move }], end }, id];
}

function withFirst(game: Game, first: Node[]): Game {
  const moved = new Set(first);
  return { ...game, nodes: [...first, ...game.nodes.filter((node) => !moved.has(node))] };
}

/** What was the main line stays, as a variation. */
export function endingAt(game: Game, end: number): Game {
  return { ...withFirst(game, pathTo(game, end)), end };
}

export function withMainLineThrough(game: Game, id: number): Game {
  return endingAt(game, continuation(game, id).at(-1)?.id ?? id);
}

/** The first move of the innermost variation that holds this one. */
export function branchOf(game: Game, id: number): Node | undefined {
  return pathTo(game, id).findLast(
    (node) => node.parent === game.end || childrenOf(game, node.parent)[0] !== node,
  );
}

/** The variation that holds this move changes places with the line that it branches from. */
export function promoted(game: Game, id: number): Game {
  const branch = branchOf(game, id);
  if (!branch) return game;
  return isOnMainLine(game, branch.parent)
    ? withMainLineThrough(game, id)
    : withFirst(game, [branch]);
}

/** Without this move and all that follows it. */
export function without(game: Game, id: number): Game {
  const node = nodeAt(game, id);
  if (!node) return game;
  const gone = new Set([node, ...descendantsOf(game, id)]);
  const rest = { ...game, nodes: game.nodes.filter((each) => !gone.has(each)) };
  return isOnMainLine(game, id) ? withMainLineThrough(rest, node.parent) : rest;
}

export function withNotes(game: Game, id: number, notes: Notes): Game {
  if (id === START) return { ...game, comment: notes.comment };
  const nodes = game.nodes.map((node) => (node.id === id ? { ...node, ...notes } : node));
  return { ...game, nodes };
}
