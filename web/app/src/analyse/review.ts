import { api } from "../api.ts";
import type { Line } from "../game/line.ts";
import type { Judgement } from "../game/move_list.ts";
import { untilVisible } from "../tasks.ts";
import { expectedScore, forWhite } from "./evaluation.ts";

const LIMITS = { nodes: 20_000, movetime: 300 };
// By the expected score that a move gives away.
const THRESHOLDS: [number, Judgement][] = [
  [0.25, "blunder"],
  [0.15, "mistake"],
  [0.08, "inaccuracy"],
];

export const SCORES = { "1-0": 1, "0-1": 0, "1/2-1/2": 0.5, "*": 0.5 };

/** The engine's view of each position of a game, and so of each move. */
export class Review {
  private readonly seen = new Map<string, { score: number; best?: string }>();

  constructor(private readonly network: string) {}

  /** White's expected score at each ply, as far as it is known. */
  scores(game: Line): (number | null)[] {
    return this.entries(game).map((entry) => entry?.score ?? null);
  }

  judgements(game: Line): (Judgement | undefined)[] {
    const entries = this.entries(game);
    return game.played.map((move, ply) => {
      const [before, after] = [entries[ply], entries[ply + 1]];
      if (!before || !after || before.best === move.uci) return undefined;
      const lost = (before.score - after.score) * (move.after.turn === "black" ? 1 : -1);
      return THRESHOLDS.find(([least]) => lost >= least)?.[1];
    });
  }

  async cover(game: Line, progress: () => void, signal: AbortSignal): Promise<void> {
    for (const [ply, key] of this.keys(game).entries()) {
      if (this.seen.has(key)) continue;
      await untilVisible(signal);
      const line = game.upTo(ply);
      if (line.game.ending) {
        this.seen.set(key, { score: SCORES[line.game.result] });
      } else {
        const { wdl, best } = await api.search(
          { ...line.fields, network: this.network, ...LIMITS },
          signal,
        );
        this.seen.set(key, {
          score: expectedScore(forWhite(wdl, line.position.turn)),
          best,
        });
      }
      progress();
    }
  }

  private keys({ game }: Line): string[] {
    return [game.start.fen, ...game.played.map((move) => move.after.fen)];
  }

  private entries(game: Line): ({ score: number; best?: string } | undefined)[] {
    return this.keys(game).map((key) => this.seen.get(key));
  }
}
