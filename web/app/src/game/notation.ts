import type { Judgement, Position } from "../api.ts";

export const JUDGEMENT_SIGNS: Record<Judgement, string> = {
  inaccuracy: "?!",
  mistake: "?",
  blunder: "??",
};

const MOVE_GLYPHS = ["", "!", "?", "!!", "??", "!?", "?!"];
// prettier-ignore
const OTHER_GLYPHS: Partial<Record<number, string>> = {
  7: "□", 8: "□", 10: "=", 11: "=", 13: "∞", 14: "⩲", 15: "⩱", 16: "±", 17: "∓", 18: "+−", 19: "−+",
  22: "⨀", 23: "⨀", 36: "↑", 37: "↑", 40: "→", 41: "→", 44: "=∞", 45: "=∞", 132: "⇆", 133: "⇆",
  138: "⊕", 139: "⊕", 140: "∆", 142: "⌓", 146: "N",
};

/** An annotator's own mark on a move stands in place of the review's. */
export function annotated(
  san: string,
  glyphs: number[] = [],
  judgement?: Judgement | null,
): string {
  const marks = glyphs.map((glyph) => MOVE_GLYPHS[glyph] ?? "").join("");
  const others = glyphs.flatMap((glyph) => OTHER_GLYPHS[glyph] ?? []);
  return [san + (marks || (judgement ? JUDGEMENT_SIGNS[judgement] : "")), ...others].join("\u00a0");
}

/** What goes before a move that is made in this position. */
export function moveNumber({ turn, number }: Position, opensLine: boolean): string {
  if (turn === "white") return `${number}.\u00a0`;
  return opensLine ? `${number}…\u00a0` : "";
}

export function numbered(sans: string[], from: Position): string {
  const words = sans.map((san, at) => {
    const ply = at + Number(from.turn === "black");
    const turn = ply % 2 === 0 ? "white" : "black";
    return moveNumber({ ...from, turn, number: from.number + (ply >> 1) }, at === 0) + san;
  });
  return words.join(" ");
}
