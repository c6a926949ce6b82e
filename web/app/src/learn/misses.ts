// Whether a legal move does what an exercise asks, and if not, why not.
import type { Move } from "../api.ts";
import { arrowFor } from "../board/arrows.tsx";
import { type Remark, remarkOf } from "../game/remark.ts";
import type { Standing } from "../game/standing.ts";
import { type Key, t } from "../language.ts";
import type { Goal } from "./lessons.ts";

const MOST_ARROWS = 4;

function miss(key: Key, replies: Move[] = [], culprits: string[] = []): Remark {
  const arrows = replies.slice(0, MOST_ARROWS).map(({ uci }) => arrowFor(uci, "threat"));
  return { ...remarkOf(key, "bad"), arrows, culprits };
}

function wrongMove(move: Move, wanted: Move): Remark {
  const named = (key: Key, piece: Move["piece"]): Remark => ({
    text: () => t(key, { piece: t(`piece.${piece}`) }),
    tone: "bad",
    arrows: [arrowFor(wanted.uci)],
  });
  if (move.from !== wanted.from) return named("miss.other_piece", wanted.piece);
  if (move.to === wanted.to && wanted.promotion) return named("miss.promotion", wanted.promotion);
  return named(wanted.castling ? "miss.castling" : "miss.in_one_move", wanted.piece);
}

function noMate(move: Move, { legal, ending }: Standing): Remark {
  if (ending === "stalemate") return miss("miss.stalemate");
  if (!move.after.check) return miss("miss.no_check");
  const captures = legal.filter(({ to }) => to === move.to);
  if (captures.length > 0) return miss("miss.captured", captures);
  const flights = legal.filter(({ piece }) => piece === "king");
  return flights.length > 0 ? miss("miss.escape", flights) : miss("miss.blocked", legal);
}

/** `wanted` is one move that does it, and `after` what the rules say once `move` is made. */
export function missOf(
  goal: Goal | undefined,
  wanted: Move,
  move: Move,
  after: Standing,
): Remark | undefined {
  if (goal === "any" || move.uci === wanted.uci || goal === after.ending) return undefined;
  switch (goal) {
    case "kind":
      if (move.piece === wanted.piece) return undefined;
      return { ...wrongMove(move, wanted), culprits: [move.to] };
    case "back":
      return { ...miss("miss.not_back"), arrows: [arrowFor(wanted.uci)] };
    case "check":
      return move.after.check ? undefined : miss("miss.no_check");
    case "checkmate":
      return noMate(move, after);
    case "stalemate":
      if (move.after.check) return miss("miss.check", [], [move.to]);
      return miss("miss.can_move", after.legal);
    case "fifty_moves":
      return miss("miss.pawn_moved", [], [move.to]);
    case "insufficient_material":
      return miss("miss.pawn_left", [], [wanted.to]);
    default:
      return wrongMove(move, wanted);
  }
}
