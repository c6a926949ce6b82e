import type { Color, Piece } from "../api.ts";
import { EIGHT, squareAt } from "./geometry.ts";

const LETTERS = { king: "k", queen: "q", rook: "r", bishop: "b", knight: "n", pawn: "p" } as const;
export const PIECES = Object.keys(LETTERS) as Piece[];
export const COLORS = ["white", "black"] as const;

export interface Man {
  color: Color;
  piece: Piece;
}
export type Placement = Map<string, Man>;

export function opponent(color: Color): Color {
  return color === "white" ? "black" : "white";
}

export function spriteId({ color, piece }: Man): string {
  return `${color[0]}${LETTERS[piece]}`;
}

/** From a FEN's first field. */
export function placementOf(fen: string): Placement {
  const men: Placement = new Map();
  const [field = ""] = fen.trim().split(" ");
  const rows = field.replace(/\d/g, (count) => "-".repeat(Number(count))).split("/");
  for (const row of EIGHT) {
    for (const column of EIGHT) {
      const letter = rows[row]?.[column] ?? "";
      const piece = PIECES.find((each) => LETTERS[each] === letter.toLowerCase());
      const color = letter === letter.toLowerCase() ? "black" : "white";
      if (piece) men.set(squareAt(column, row, "white"), { color, piece });
    }
  }
  return men;
}

export function placementText(men: Placement): string {
  const letter = (man?: Man): string => {
    if (!man) return "-";
    return man.color === "white" ? LETTERS[man.piece].toUpperCase() : LETTERS[man.piece];
  };
  return EIGHT.map((row) => EIGHT.map((x) => letter(men.get(squareAt(x, row, "white")))).join(""))
    .join("/")
    .replace(/-+/g, (gap) => String(gap.length));
}
