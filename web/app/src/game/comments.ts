// Programs put commands in PGN's comments, such as [%clk 0:02:59.3] for the clock after a move.

const COMMANDS = /\[%[^\]]*\]/g;
const CLOCK = /\[%clk (\d+):(\d+):(\d+(?:\.\d+)?)\]/;

/** As it will be after a trip through PGN. */
function joined(...parts: string[]): string | undefined {
  const text = parts.join(" ").toWellFormed().replaceAll("{", "(").replaceAll("}", ")");
  return text.replace(/[\s\p{Cc}]+/gu, " ").trim() || undefined;
}

export function wordsOf(comment = ""): string {
  return comment.replace(COMMANDS, "").trim();
}

export function withWords(comment: string | undefined, words: string): string | undefined {
  return joined(words, ...(comment?.match(COMMANDS) ?? []));
}

/** In milliseconds. */
export function clockOf(comment = ""): number | undefined {
  const [, hours, minutes, seconds] = CLOCK.exec(comment) ?? [];
  if (!seconds) return undefined;
  return Math.round(1000 * (3600 * Number(hours) + 60 * Number(minutes) + Number(seconds)));
}

export function withClock(comment: string | undefined, milliseconds: number): string | undefined {
  const tenths = Math.ceil(milliseconds / 100);
  const minutes = String(Math.floor(tenths / 600) % 60).padStart(2, "0");
  const seconds = ((tenths % 600) / 10).toFixed(1).padStart(4, "0");
  const clock = `[%clk ${Math.floor(tenths / 36_000)}:${minutes}:${seconds}]`;
  return joined(comment?.replace(CLOCK, "") ?? "", clock);
}
