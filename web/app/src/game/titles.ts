import type { PgnGame } from "../api.ts";
import { t } from "../language.ts";
import { matchOf } from "../play/match.ts";

const known = (text?: string): string | undefined =>
  text?.replace(/\.\?\?/g, "").replace(/^[?-]+$/, "") || undefined;

export function playerName({ tags = {} }: PgnGame, color: "white" | "black"): string | undefined {
  if (matchOf({ tags })?.side === color) return t("play.you");
  return known(color === "white" ? tags.White : tags.Black);
}

export function titleOf({ tags, result = "*" }: PgnGame): string {
  const [white, black] = [playerName({ tags }, "white"), playerName({ tags }, "black")];
  const players =
    white || black
      ? `\u2068${white ?? "?"}\u2069 – \u2068${black ?? "?"}\u2069`
      : t("games.analysis");
  return result === "*" ? players : `${players} · \u2066${result.replace(/1\/2/g, "½")}\u2069`;
}

export function occasionOf({ tags = {} }: PgnGame): string[] {
  const round = known(tags.Round);
  const parts = [tags.Event, tags.Site, tags.Date, round && t("games.round", { round })];
  return parts.flatMap((part) => known(part) ?? []);
}
