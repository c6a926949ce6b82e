import type { Color } from "../api.ts";

const FILES = "abcdefgh";
export const EIGHT = [0, 1, 2, 3, 4, 5, 6, 7];

/** Columns count from the left of the screen, and rows from its top. */
export function squareAt(column: number, row: number, bottom: Color): string {
  return bottom === "white" ? `${FILES[column]}${8 - row}` : `${FILES[7 - column]}${row + 1}`;
}

export function placeOf(square: string, bottom: Color): [column: number, row: number] {
  const file = FILES.indexOf(square.charAt(0));
  const rank = Number(square[1]) - 1;
  return bottom === "white" ? [file, 7 - rank] : [7 - file, rank];
}

/** Nothing for a place off the board. */
export function squareUnder([x, y]: [number, number], bottom: Color): string | undefined {
  if (Math.min(x, y) < 0 || Math.max(x, y) >= 8) return undefined;
  return squareAt(Math.floor(x), Math.floor(y), bottom);
}
