// A game against the engine is one whose tags say so. Its PGN therefore holds all of it.
import type { Color, GameFields, Result, RuleEnding, Tags } from "../api.ts";
import { COLORS, opponent } from "../board/placement.ts";
import { type GameRecord, newRecord } from "../game/record.ts";
import { t } from "../language.ts";

/** The engine's `UCI_Elo` at each level. The last, with none, is its full strength. */
export const LEVELS = [400, 650, 900, 1150, 1400, 1650, 1900, 2150, undefined];
export const TIME_FORFEIT = "time forfeit";

export interface Settings {
  side: Color | "random";
  level: number;
  /** "MINUTES+SECONDS", or empty for no clock. */
  clock: string;
  network?: string;
}

export interface Match extends Settings {
  /** The user's. */
  side: Color;
}

export const FIRST_SETTINGS: Settings = { side: "white", level: 0, clock: "" };
const NAME_TAGS = { white: "White", black: "Black" } as const;

function engineName(level: number): string {
  return LEVELS[level] ? `Shahmat level ${level + 1}` : "Shahmat";
}

export function matchTags({ level, clock, network }: Settings, side: Color): Tags {
  const [user, engine] = [NAME_TAGS[side], NAME_TAGS[opponent(side)]];
  const [minutes = 0, seconds = 0] = clock.split("+").map(Number);
  return {
    Event: "Casual game",
    Date: new Date().toLocaleDateString("sv").replaceAll("-", "."),
    [user]: "?",
    [engine]: engineName(level),
    [`${user}Type`]: "human",
    [`${engine}Type`]: "program",
    TimeControl: clock ? `${Math.round(60 * minutes)}+${seconds}` : "-",
    ...(network && { Network: network }),
  };
}

export function matchOf({ tags = {} }: { tags?: Tags }): Match | undefined {
  const [, base, increment = 0] = /^(\d+)(?:\+(\d+))?$/.exec(tags.TimeControl ?? "") ?? [];
  const clock = Number(base) > 0 ? `${Number(base) / 60}+${increment}` : "";
  for (const side of COLORS) {
    const [user, engine] = [NAME_TAGS[side], NAME_TAGS[opponent(side)]];
    const level = LEVELS.findIndex((_, each) => engineName(each) === tags[engine]);
    if (level >= 0 && (tags[user] === "?" || tags[`${user}Type`] === "human"))
      return { side, level, clock, network: tags.Network };
  }
  return undefined;
}

export function newMatch(settings: Settings, start: GameFields = {}): GameRecord {
  const drawn = Math.random() < 0.5 ? "white" : "black";
  const tags = matchTags(settings, settings.side === "random" ? drawn : settings.side);
  return newRecord({ ...start, tags, result: "*" }, true);
}

export function levelName(level: number): string {
  return LEVELS[level] ? t("play.level", { level: level + 1 }) : t("play.full_strength");
}

export function lossFor(color: Color): Result {
  return color === "white" ? "0-1" : "1-0";
}

function reasonFor(result: Result, tags: Tags): string {
  const drawn = result === "1/2-1/2";
  if (tags.Termination === TIME_FORFEIT) return t(drawn ? "ending.time_bare_king" : "ending.time");
  const match = matchOf({ tags });
  if (match && drawn) return t("ending.agreement");
  return match && result === lossFor(match.side) ? t("ending.resignation") : "";
}

export function outcomeText(result: Result, tags: Tags, ending: RuleEnding | null): string {
  const verdict = { "1-0": "white", "0-1": "black", "1/2-1/2": "draw", "*": "draw" } as const;
  const reason = ending ? t(`ending.${ending}`) : reasonFor(result, tags);
  return `${reason} ${t(`result.${verdict[result]}`)}`.trim();
}
