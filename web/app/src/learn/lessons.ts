// The course. Its words are in the language files, under `lesson.ID` and `exercise.ID`. Nothing
// here says what is legal: the engine judges every answer.
import type { Piece, RuleEnding } from "../api.ts";

/** "kind" is any move by a piece of that kind, and "back" the last one in reverse. */
export type Goal = "any" | "kind" | "back" | "check" | RuleEnding;

export type Step =
  /** Make this move, or with a `goal` any move that reaches it. Black then plays the reply. */
  | { move: string; goal?: Goal; reply?: string }
  /** Try this move, and have it refused for this reason. */
  | { attempt: string; reason: string }
  /** Say whether this move is allowed. */
  | { question: string }
  | { offerDraw: true };

export interface Exercise {
  id: string;
  fen: string;
  /** Shown one by one before the first step. */
  before: string[];
  steps: Step[];
}

export interface Lesson {
  id: string;
  icon: Piece;
  exercises: [Exercise, ...Exercise[]];
}

const START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq";
const CASTLES = "r3k2r/pppppppp/8/8/8/8/PPPPPPPP/R3K2R w KQkq";
const PASSING = "4k3/3p4/8/4P3/8/8/8/4K3 b -";

/** `setup` is a FEN, in which White's turn and no castling go without saying, then "; MOVES". */
function exercise(id: string, setup: string, ...steps: Step[]): Exercise {
  const [position = "", before] = setup.split("; ");
  const fields = position.split(" ");
  const fen = [...fields, ...["", "w", "-", "-", "0", "1"].slice(fields.length)].join(" ");
  return { id, fen, before: before?.split(" ") ?? [], steps };
}

/** White's moves and Black's replies in turn. */
function moves(line: string): Step[] {
  const all = line.split(" ");
  return all.flatMap((move, at) => (at % 2 === 0 ? [{ move, reply: all[at + 1] }] : []));
}

function lesson(id: string, icon: Piece, ...exercises: Lesson["exercises"]): Lesson {
  return { id, icon, exercises };
}

// prettier-ignore
export const LESSONS: Lesson[] = [
  lesson("moving", "rook",
    exercise("click", "7k/8/8/8/8/8/8/R3K3", { move: "a1a5" }),
    exercise("drag", "7k/8/8/R7/8/8/8/4K3", { move: "a5f5" })),
  lesson("start", "pawn",
    exercise("turns", START, { move: "e2e4", goal: "kind", reply: "e7e5" }, { move: "b1c3", goal: "any" }),
    exercise("twice", `${START}; e2e4`, { question: "d2d4" }),
    exercise("aim", "6k1/5ppp/8/8/8/8/8/R3K3", { move: "a1a8" })),
  lesson("king", "king",
    exercise("king_walk", "7k/p7/8/8/8/8/8/4K3", ...moves("e1e2 a7a6 e2d3 a6a5 d3c3")),
    exercise("king_capture", "7k/p7/8/3n4/4K3/8/8/8", { move: "e4d5" }),
    exercise("king_attacked", "3r3k/8/8/8/8/8/8/4K3", { attempt: "e1d2", reason: "king_into_check" }),
    exercise("king_guarded", "7k/8/2p5/3n4/4K3/8/8/8", { question: "e4d5" }),
    exercise("king_neighbour", "8/8/4k3/8/4K3/8/P7/8", { question: "e4e5" })),
  lesson("queen", "queen",
    exercise("queen_walk", "7k/p7/8/8/8/8/8/3QK3", ...moves("d1d5 a7a6 d5g2 a6a5 g2c2")),
    exercise("queen_capture", "6k1/8/8/7b/8/8/8/K2Q4", { move: "d1h5" }),
    exercise("queen_jump", "7k/8/8/8/8/3P4/8/3QK3", { question: "d1d6" })),
  lesson("rook", "rook",
    exercise("rook_walk", "7k/p7/8/8/8/8/8/1R2K3", ...moves("b1b5 a7a6 b5f5")),
    exercise("rook_capture", "7k/8/2n5/8/8/8/8/2R1K3", { move: "c1c6" }),
    exercise("rook_diagonal", "7k/8/8/8/8/8/8/2R1K3", { question: "c1f4" })),
  lesson("bishop", "bishop",
    exercise("bishop_walk", "7k/p7/8/8/8/8/P7/2B1K3", ...moves("c1g5 a7a6 g5d8")),
    exercise("bishop_capture", "7k/p7/r7/8/8/8/7P/4KB2", { move: "f1a6" }),
    exercise("bishop_far", "7k/p7/8/8/8/8/P7/2B1K3", { question: "c1h6" })),
  lesson("knight", "knight",
    exercise("knight_walk", "7k/p7/8/8/8/8/P7/1N2K3", ...moves("b1c3 a7a6 c3e4 a6a5 e4d6")),
    exercise("knight_jump", START, { move: "g1f3" }),
    exercise("knight_capture", "7k/8/2q5/8/3N4/8/P7/4K3", { move: "d4c6" })),
  lesson("pawn", "pawn",
    exercise("pawn_step", "7k/p7/8/8/8/4P3/8/4K3", ...moves("e3e4 a7a6 e4e5")),
    exercise("pawn_double", "7k/p7/8/8/8/8/3P4/4K3", { move: "d2d4" }),
    exercise("pawn_double_again", "7k/p7/8/8/3P4/8/8/4K3", { question: "d4d6" }),
    exercise("pawn_capture", "7k/8/8/3pn3/3P4/8/8/4K3", { move: "d4e5" }),
    exercise("pawn_straight", "7k/8/8/3p4/3P4/8/8/4K3", { question: "d4d5" })),
  lesson("promotion", "queen",
    exercise("promote_queen", "8/3P4/8/7k/8/8/8/4K3", { move: "d7d8q" }),
    exercise("promote_knight", "8/2q1P1k1/8/8/8/8/P7/4K3", ...moves("e7e8n g7g6 e8c7"))),
  lesson("en_passant", "pawn",
    exercise("passing", `${PASSING}; d7d5`, { move: "e5d6" }),
    exercise("passing_late", `${PASSING}; d7d5 e1e2 e8f7`, { attempt: "e5d6", reason: "en_passant_passed" })),
  lesson("check", "king",
    exercise("give_check", "4k3/8/8/8/8/8/8/R5K1", { move: "a1a8", goal: "check" }),
    exercise("flee", "4r2k/8/8/8/8/8/P7/4K3", { move: "e1d2", goal: "any" }),
    exercise("block", "4r2k/8/8/8/8/8/3P1P2/3RKB2", { move: "f1e2", goal: "any" }),
    exercise("take_attacker", "7k/8/8/8/8/8/R4PPP/r5K1", { move: "a2a1", goal: "any" }),
    exercise("pinned", "4r2k/8/8/8/8/8/4N3/4K3", { attempt: "e2c3", reason: "exposes_king" })),
  lesson("castling", "rook",
    exercise("castle_short", CASTLES, { move: "e1g1" }),
    exercise("castle_long", CASTLES, { move: "e1c1" }),
    exercise("castle_blocked", "4k3/pppppppp/8/8/8/8/PPPPPPPP/R3KB1R w KQ", { attempt: "e1g1", reason: "castling_blocked" }),
    exercise("castle_king_moved", `${CASTLES}; e1f1 a7a6 f1e1 a6a5`, { attempt: "e1g1", reason: "castling_right_lost" }),
    exercise("castle_rook_moved", `${CASTLES}; h1g1 a7a6 g1h1 a6a5`, { attempt: "e1g1", reason: "castling_right_lost" }, { move: "e1c1" }),
    exercise("castle_in_check", "4r1k1/8/8/8/8/8/8/R3K2R w KQ", { attempt: "e1g1", reason: "castling_out_of_check" }),
    exercise("castle_through", "5rk1/8/8/8/8/8/8/R3K2R w KQ", { attempt: "e1g1", reason: "castling_through_check" }),
    exercise("castle_into", "k5r1/8/8/8/8/8/8/4K2R w K", { attempt: "e1g1", reason: "castling_into_check" }),
    exercise("castle_rook_attacked", "r5k1/8/8/8/8/8/8/R3K3 w Q", { question: "e1c1" })),
  lesson("checkmate", "queen",
    exercise("mate_rooks", "4k3/R7/8/8/8/8/8/1R4K1", { move: "b1b8", goal: "checkmate" }),
    exercise("mate_queen", "4k3/8/4K3/8/8/8/7Q/8", { move: "h2h8", goal: "checkmate" }),
    exercise("mate_early", "r1bqkb1r/pppp1ppp/2n2n2/4p2Q/2B1P3/8/PPPP1PPP/RNB1K1NR w KQkq", { move: "h5f7", goal: "checkmate" })),
  lesson("draws", "king",
    exercise("stalemate", "7k/8/8/6Q1/8/8/8/K7", { move: "g5g6", goal: "stalemate" }),
    exercise("material", "7k/8/8/3p4/8/8/6B1/4K3", { move: "g2d5", goal: "insufficient_material" }),
    exercise("repetition", `${START}; g1f3 g8f6 f3g1 f6g8`, { move: "g1f3", goal: "kind", reply: "g8f6" }, { move: "f3g1", goal: "back", reply: "f6g8" }),
    exercise("fifty", "7k/8/8/8/8/8/P7/1R2K3 w - - 99 80", { move: "b1b2", goal: "fifty_moves" }),
    exercise("agreement", "8/1r3pk1/6p1/7p/7P/6P1/R4PK1/8", { offerDraw: true })),
];
