import type { Color, SearchedMove, Wdl } from "../api.ts";
import { signed } from "../format.ts";

/** The server's figures are the mover's; all that is shown is White's. */
export function forWhite([win, draw, loss]: Wdl, mover: Color): Wdl {
  return mover === "white" ? [win, draw, loss] : [loss, draw, win];
}

export function scoreText({ mate, centipawns }: SearchedMove, mover: Color): string {
  const sign = mover === "white" ? 1 : -1;
  if (mate !== null) return `#${sign * mate}`;
  return centipawns === null ? "" : signed((sign * centipawns) / 100, 2);
}
