// The server's routes, as docs/api.md describes them.

import { call } from "./connection.ts";

export type Color = "white" | "black";
export type Piece = "pawn" | "knight" | "bishop" | "rook" | "queen" | "king";
export type Result = "1-0" | "0-1" | "1/2-1/2" | "*";
export type RuleEnding =
  "checkmate" | "stalemate" | "repetition" | "fifty_moves" | "insufficient_material";

export interface GameFields {
  fen?: string;
  array?: number;
  chess960?: boolean;
  moves?: string[];
}

export interface Position {
  fen: string;
  turn: Color;
  number: number;
  check: string | null;
}

export interface Move {
  uci: string;
  san: string;
  from: string;
  to: string;
  piece: Piece;
  captured: Piece | null;
  promotion: Piece | null;
  castling: { side: "king" | "queen"; rook: string } | null;
  after: Position;
}

export interface Description {
  start: Position;
  chess960: boolean;
  played: Move[];
  variations: Move[];
  legal: Move[];
  ending: RuleEnding | null;
  result: Result;
  bare_king: Record<Color, boolean>;
}

export interface Refusal {
  legal: false;
  reason: string;
  piece: Piece | null;
  culprits: string[];
}
export type Verdict = { legal: true; move: Move } | Refusal;

export interface SearchFields extends GameFields {
  network?: string;
  nodes?: number;
  movetime?: number;
  clock?: number;
  increment?: number;
  elo?: number;
  lines?: number;
}

export type Wdl = [win: number, draw: number, loss: number];

export interface SearchedMove {
  uci: string;
  san: string;
  prior: number;
  visits: number;
  /** Null, as is the score, if the move was never searched. */
  wdl: Wdl | null;
  centipawns: number | null;
  mate: number | null;
  line: string[];
  line_san: string[];
}

export interface Search {
  best: string;
  nodes: number;
  visits: number;
  seconds: number;
  wdl: Wdl;
  proven: boolean;
  moves: [SearchedMove, ...SearchedMove[]];
}

export type Tags = Partial<Record<string, string>>;

export type Judgement = "inaccuracy" | "mistake" | "blunder";

export interface MoveReview {
  judgement: Judgement | null;
  played: SearchedMove & { chances: number };
  best: SearchedMove & { chances: number };
}

export interface Notes {
  before?: string;
  comment?: string;
  glyphs?: number[];
}

/** All that PGN holds. Node 0 is the start; then come `moves`, and then `variations`. */
export interface PgnGame extends GameFields {
  variations?: { parent: number; move: string }[];
  notes?: (Notes & { at: number })[];
  result?: Result;
  tags?: Tags;
}

export interface Info {
  version: string;
  run: string | null;
  networks: string[];
  given_network: string | null;
  limits: { body_bytes: number; plies: number; variation_moves: number };
}

export interface Worker {
  name: string;
  host: string | null;
  games: number | null;
  positions_per_second: number | null;
  network_age_seconds: number;
  silent_seconds: number;
  flags: string[];
}

export interface LadderMatch {
  step: number;
  games: number;
  score: number;
}

export interface Attempt {
  network: string;
  predecessor: string;
  state: "learning" | "refused" | "took over" | "gave way";
  trial: LadderMatch | null;
  rematch: LadderMatch | null;
  lesson_share?: number | null;
}

export interface Run {
  status: {
    run: string;
    games: number;
    positions: number;
    steps: number;
    minutes: number;
    finished: boolean;
    elo: number | null;
    elo_margin: number | null;
    positions_per_second: number;
    warnings: string[];
    ladder: Attempt[];
    learner: { alive: boolean };
    workers: Worker[];
    lost_workers: Worker[];
    ratings: {
      anchor: string;
      networks: { step: number; elo: number; elo_low: number | null; elo_high: number | null }[];
    } | null;
  };
  ratings: { step: number; elo: number; margin: number }[];
  networks: { name: string; step: number }[];
  metrics: Partial<Record<string, (number | null)[]>>;
}

export interface SelfplayGame extends GameFields {
  moves: string[];
  result: Result;
  ending: string;
}

export interface Opening {
  step: number;
  first_moves: Record<string, number>;
  line_san: string[];
}

export const api = {
  game: (game: GameFields & Pick<PgnGame, "variations">, signal?: AbortSignal) =>
    call<Description>("game", game, signal),
  move: (game: GameFields, move: string) => call<Verdict>("move", { ...game, move }),
  search: (fields: SearchFields, signal?: AbortSignal) => call<Search>("search", fields, signal),
  review: (game: GameFields & { ply: number }, signal: AbortSignal) =>
    call<MoveReview>("review", game, signal),
  readPgn: (file: string) => call<{ games: PgnGame[]; skipped: string[] }>("pgn/read", { file }),
  writePgn: (game: PgnGame) => call<{ pgn: string }>("pgn/write", game),
  run: (signal: AbortSignal) => call<Run>("run", undefined, signal),
  runGames: (signal?: AbortSignal) =>
    call<{ games: SelfplayGame[] }>("run/games", undefined, signal),
  runOpenings: (signal: AbortSignal) =>
    call<{ networks: Opening[] }>("run/openings", undefined, signal),
};
