import type { Color, PgnGame } from "../api.ts";
import { COLORS } from "../board/placement.ts";
import { t } from "../language.ts";
import { matchOf } from "../play/match.ts";

const known = (text?: string): string | undefined =>
  text?.replace(/\.\?\?/g, "").replace(/^[?-]+$/, "") || undefined;

const isolated = (text: string): string => `\u2068${text}\u2069`;

export function playerName({ tags = {} }: PgnGame, color: Color): string | undefined {
  if (matchOf({ tags })?.side === color) return t("play.you");
  return known(color === "white" ? tags.White : tags.Black);
}

/** From left to right in every language, as its result is. */
export function titleOf({ tags, result = "*" }: PgnGame): string {
  const names = COLORS.map((color) => playerName({ tags }, color));
  const isNamed = names.some(Boolean) || known(tags?.Event);
  const players = names.map((name) => isolated(name ?? "?")).join(" – ");
  const parts = [isNamed ? players : isolated(t("games.analysis")), result.replaceAll("1/2", "½")];
  return `\u2066${parts.filter((part) => part !== "*").join(" · ")}\u2069`;
}

export function lengthOf({ moves = [] }: PgnGame): string {
  const count = Math.ceil(moves.length / 2);
  return count === 1 ? t("game.one_move") : t("game.length", { count });
}

export function listed(parts: string[]): string {
  return parts.map(isolated).join(" · ");
}

export function occasionOf({ tags = {} }: PgnGame): string[] {
  const round = known(tags.Round);
  const parts = [tags.Event, tags.Site, tags.Date, round && t("games.round", { round })];
  return parts.flatMap((part) => known(part) ?? []);
}
