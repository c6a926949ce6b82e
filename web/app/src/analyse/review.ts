import { signal } from "@preact/signals";

import { api, type Judgement } from "../api.ts";
import { info } from "../connection.ts";
import { fieldsAt, type Game } from "../game/game.ts";
import { recallForTab, rememberForTab } from "../storage.ts";
import { untilVisible, useTask } from "../tasks.ts";

const MOST_KEPT = 10;
const BETTER_PLIES = 8;
/** A verdict also depends on this many moves after its own. */
const HINDSIGHT_PLIES = 2;

export interface Verdict {
  /** The move, and those after it that the judge was shown. */
  moves: string;
  /** White's, after the move. */
  chances: number;
  judgement: Judgement | null;
  /** Of a move that is marked. */
  better?: { line: string[]; line_san: string[] };
}

interface Review {
  /** The program's version, and the game's start. */
  basis: string;
  verdicts: Verdict[];
}

/** The last used first. A review always comes out the same, so any with the same moves will do. */
const reviews = signal(recallForTab<Review[]>("reviews") ?? []);

const shownAt = (moves: string[], ply: number): string =>
  String(moves.slice(ply, ply + 1 + HINDSIGHT_PLIES));

function commonPart({ verdicts }: Review, moves: string[]): Verdict[] {
  const first = verdicts.findIndex((verdict, ply) => verdict.moves !== shownAt(moves, ply));
  return first < 0 ? verdicts : verdicts.slice(0, first);
}

/** Those of the main line's moves, as far as the review has come. */
export function useReview(game: Game): Verdict[] {
  const { moves, ...start } = fieldsAt(game, game.end);
  const basis = JSON.stringify([info.value?.version, start]);
  const known = (): Verdict[] =>
    reviews.value
      .map((review) => (review.basis === basis ? commonPart(review, moves) : []))
      .reduce((a, b) => (b.length > a.length ? b : a), []);
  const cover = async (signal: AbortSignal): Promise<void> => {
    for (let verdicts = known(); verdicts.length < moves.length;) {
      await untilVisible(signal);
      const ply = verdicts.length;
      const upTo = { ...start, moves: moves.slice(0, ply + 1 + HINDSIGHT_PLIES), ply };
      const { played, best, judgement } = await api.review(upTo, signal);
      const isWhites = (ply % 2 === 0) === (game.start.turn === "white");
      const chances = isWhites ? played.chances : 1 - played.chances;
      const [line, line_san] = [
        best.line.slice(0, BETTER_PLIES),
        best.line_san.slice(0, BETTER_PLIES),
      ];
      const better = judgement ? { line, line_san } : undefined;
      verdicts = [...verdicts, { moves: shownAt(moves, ply), chances, judgement, better }];
      const others = reviews.value.filter(
        (each) =>
          each.basis !== basis ||
          commonPart(each, moves).length + HINDSIGHT_PLIES < each.verdicts.length,
      );
      reviews.value = [{ basis, verdicts }, ...others].slice(0, MOST_KEPT);
      rememberForTab("reviews", reviews.value);
    }
  };
  useTask(cover, [basis, String(moves)]);
  return known();
}
