// Release f1b6242 stored one game for Play and one for Analyse, without variations.
import type { Color, GameFields, PgnGame, Result, Tags } from "../api.ts";
import { opponent } from "../board/placement.ts";
import { matchTags, type Settings, TIME_FORFEIT } from "../play/match.ts";
import { forget, recall, remember } from "../storage.ts";
import { withClock } from "./comments.ts";
import { storeGame } from "./library.ts";
import { type GameRecord, hasMoves, newRecord } from "./record.ts";

interface OldMatch {
  game: GameFields;
  settings: Settings;
  side: Color;
  remaining?: Record<Color, number>;
  outcome?: { result: Result; reason: string };
  /** Of a game that was loaded, and perhaps played on. */
  tags?: Tags;
}

interface OldAnalysis {
  game: PgnGame;
  bottom?: Color;
  ply?: number;
}

/** The first record is the page's own. */
type Converted = [records: GameRecord[], view: { bottom?: Color; cursor?: number }];

function fromMatch({
  game,
  settings,
  side,
  remaining,
  outcome,
  tags: loaded,
}: OldMatch): Converted {
  if (!recall("settings")) remember("settings", settings);
  const tags = matchTags(settings, side);
  if (outcome) tags.Termination = outcome.reason.startsWith("time") ? TIME_FORFEIT : "normal";
  const first: Color = game.fen?.split(" ")[1] === "b" ? "black" : "white";
  const plies = game.moves?.length ?? 0;
  const notes = [plies - 1, plies].flatMap((at) => {
    const left = remaining?.[at % 2 === 1 ? first : opponent(first)];
    return at > 0 && left !== undefined ? [{ at, comment: withClock("", left) }] : [];
  });
  const records = [newRecord({ ...game, tags, notes, result: outcome?.result ?? "*" }, true)];
  if (loaded) records.push(newRecord({ ...game, tags: loaded }, true));
  return [records, { bottom: side }];
}

function fromAnalysis({ game, bottom, ply }: OldAnalysis): Converted {
  return [[newRecord(game, Boolean(game.tags))], { bottom, cursor: ply }];
}

function migrate<Old extends { game: unknown }>(
  key: string,
  table: string,
  convert: (old: Old) => Converted,
): void {
  // The tab's copy is most often the browser's too, and should be listed once.
  const converted = new Map<string, Converted>();
  for (const store of ["localStorage", "sessionStorage"] as const) {
    const old = recall<Old>(key, store);
    if (!old?.game) continue;
    const [records, view] = converted.get(JSON.stringify(old)) ?? convert(old);
    converted.set(JSON.stringify(old), [records, view]);
    const isKept = records.filter(hasMoves).every(storeGame);
    remember(`${table}.view`, view, store);
    if (remember(`${table}.game`, records[0], store) && isKept) forget(key, store);
  }
}

export function migrateStoredGames(): void {
  migrate("match", "play", fromMatch);
  migrate("analysis", "analyse", fromAnalysis);
}
