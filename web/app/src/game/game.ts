// The one model of a game, for Play, Analyse and Watch. A game never changes: edits.ts makes others.
import type { GameFields, Move, Notes, Position, Result, Tags } from "../api.ts";

/** The id that stands for the position before any move. */
export const START = 0;

export interface Node extends Notes {
  id: number;
  parent: number;
  move: Move;
}

export interface Game {
  id: string;
  start: Position;
  chess960: boolean;
  /** They also say who plays which side, and with what clock. */
  tags: Tags;
  result: Result;
  /** On the start. */
  comment?: string;
  /** Of several moves from one position, the line's own comes first. */
  nodes: Node[];
  /** The last move of the main line. Any that follow it are variations. */
  end: number;
  /** Played or loaded, so that analysis must not rewrite its main line. */
  recorded: boolean;
  /** Milliseconds that the side to move has used since the last move. */
  spent?: number;
}

interface Index {
  byId: Map<number, Node>;
  byParent: Map<number, Node[]>;
}

const indexes = new WeakMap<Node[], Index>();

function indexOf({ nodes }: Game): Index {
  const index = indexes.get(nodes) ?? {
    byId: new Map(nodes.map((node) => [node.id, node])),
    byParent: Map.groupBy(nodes, (node) => node.parent),
  };
  indexes.set(nodes, index);
  return index;
}

export function nodeAt(game: Game, id: number): Node | undefined {
  return indexOf(game).byId.get(id);
}

export function childrenOf(game: Game, id: number): Node[] {
  return indexOf(game).byParent.get(id) ?? [];
}

export function positionAt(game: Game, id: number): Position {
  return nodeAt(game, id)?.move.after ?? game.start;
}

/** From the first move to this one. */
export function pathTo(game: Game, id: number): Node[] {
  const path = [];
  for (let node = nodeAt(game, id); node; node = nodeAt(game, node.parent)) path.push(node);
  return path.reverse();
}

export function mainLine(game: Game): Node[] {
  return pathTo(game, game.end);
}

export function isOnMainLine(game: Game, id: number): boolean {
  return id === START || mainLine(game).some((node) => node.id === id);
}

/** The moves that follow, as far as this line goes. */
export function continuation(game: Game, id: number): Node[] {
  const line = [];
  for (let [node] = childrenOf(game, id); node; [node] = childrenOf(game, node.id)) line.push(node);
  return line;
}

/** Each after its parent. */
export function descendantsOf(game: Game, id: number): Node[] {
  const found = [...childrenOf(game, id)];
  for (const node of found) found.push(...childrenOf(game, node.id));
  return found;
}

/** The game up to a move, as the server takes it. */
export function fieldsAt(game: Game, id: number): GameFields & { moves: string[] } {
  const moves = pathTo(game, id).map(({ move }) => move.uci);
  return { fen: game.start.fen, chess960: game.chess960, moves };
}
