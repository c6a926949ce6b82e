// A game as it is stored: what its PGN holds, in the server's compact form, and a little more.
import { api, type Notes, type PgnGame } from "../api.ts";
import { descendantsOf, type Game, mainLine, type Node, START } from "./game.ts";

export interface GameRecord extends PgnGame {
  id: string;
  /** When, as by Date.now(). */
  changed: number;
  recorded: boolean;
  spent?: number;
}

// These only repeat what the game itself says.
const DERIVED_TAGS = /^(result|fen|setup|variant)$/i;

export function newId(): string {
  return crypto.getRandomValues(new BigUint64Array(1)).toString();
}

export function newRecord(game: PgnGame, recorded: boolean, id = newId()): GameRecord {
  const tags = Object.entries(game.tags ?? {}).filter(([name]) => !DERIVED_TAGS.test(name));
  return { ...pgnGameOf(game), tags: Object.fromEntries(tags), id, changed: Date.now(), recorded };
}

export function pgnGameOf(game: PgnGame): PgnGame {
  const { fen, array, chess960, moves, variations, notes, result, tags } = game;
  return { fen, array, chess960, moves, variations, notes, result, tags };
}

export function hasMoves({ moves = [], variations = [] }: PgnGame): boolean {
  return moves.length + variations.length > 0;
}

/** The nodes' ids, in the order in which a record numbers them. */
export function numbering(game: Game): number[] {
  const nodes = [...mainLine(game), ...descendantsOf(game, START)];
  return [START, ...new Set(nodes.map(({ id }) => id))];
}

export function recordOf(game: Game, changed = Date.now()): GameRecord {
  const { id, start, chess960, tags, result, recorded, spent } = game;
  const numbers = new Map(numbering(game).map((each, number) => [each, number]));
  const numberOf = (node: number): number => numbers.get(node) ?? START;
  const nodes = game.nodes.toSorted((a, b) => numberOf(a.id) - numberOf(b.id));
  const plies = numberOf(game.end);
  const all: (Notes & { id: number })[] = [{ id: START, comment: game.comment }, ...nodes];
  return {
    ...{ id, changed, recorded, spent, fen: start.fen, chess960, tags, result },
    moves: nodes.slice(0, plies).map(({ move }) => move.uci),
    variations: nodes
      .slice(plies)
      .map(({ parent, move }) => ({ parent: numberOf(parent), move: move.uci })),
    notes: all.flatMap(({ id: node, before, comment, glyphs }) =>
      before || comment || glyphs ? [{ at: numberOf(node), before, comment, glyphs }] : [],
    ),
  };
}

export async function gameOf(record: GameRecord): Promise<Game> {
  const { id, fen, array, moves, variations = [], tags = {}, result = "*" } = record;
  const told = await api.game({ fen, array, chess960: record.chess960, moves, variations });
  const end = told.played.length;
  const notes = new Map(record.notes?.map(({ at, ...rest }) => [at, rest]));
  const nodes = [...told.played, ...told.variations].map((move, at): Node => {
    const parent = variations[at - end]?.parent ?? at;
    return { ...notes.get(at + 1), id: at + 1, parent, move };
  });
  return {
    ...{ id, start: told.start, chess960: told.chess960, tags, result, nodes, end },
    comment: notes.get(START)?.comment,
    recorded: record.recorded,
    spent: record.spent,
  };
}
