import { signal } from "@preact/signals";

import { api } from "../api.ts";
import { ApiError } from "../connection.ts";
import { t } from "../language.ts";
import { forget, recall, remember } from "../storage.ts";
import { storedGame, storeGame } from "./library.ts";
import { type GameRecord, hasMoves, newId, newRecord, pgnGameOf } from "./record.ts";
import { analysing, playing } from "./table.ts";

const MOST_BYTES = 8 << 20;
// In base64 this still fits the server's limit on a body.
const MOST_SENT_BYTES = 780_000;

interface Source {
  id: string;
  name: string;
  base64: string;
}

export interface GameFile extends Source {
  games: GameRecord[];
  skipped: string[];
}

/** A file of several games, which stays open for as long as the tab. */
export const openFile = signal<GameFile>();

async function read(source: Source): Promise<GameFile> {
  const { games, skipped } = await api.readPgn(source.base64);
  // A game that the user has changed is stored under its id, and is then newer than the file's.
  const records = games.map((game, at) => ({
    ...newRecord(game, hasMoves(game) || game.result !== "*", `${source.id}-${at}`),
    changed: 1,
  }));
  return { ...source, games: records, skipped };
}

export async function readGames(content: Blob, name: string): Promise<GameFile> {
  const packed = (): Promise<Blob> =>
    new Response(content.stream().pipeThrough(new CompressionStream("gzip"))).blob();
  const needsPacking = content.size > MOST_SENT_BYTES && content.size <= MOST_BYTES;
  const sent = needsPacking ? await packed() : content;
  if (sent.size > MOST_SENT_BYTES) throw new ApiError(t("pgn.too_large"), 413);
  const bytes = new Uint8Array(await sent.arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return read({ id: newId(), name, base64 });
}

function storeThoseOnBoards(): void {
  for (const table of [playing, analysing]) {
    const { record } = table;
    const isFromFile = openFile.peek()?.games.some(({ id }) => id === record?.id);
    if (!record || !isFromFile || storedGame(record.id)) continue;
    const game = table.game.peek();
    if (game) table.update(game);
    else storeGame({ ...record, changed: Date.now() });
  }
}

/** Makes the open file's games the user's own, in its order, until the browser has no more room. */
export function storeOpenFile(): void {
  storeThoseOnBoards();
  const now = Date.now();
  for (const [at, record] of openFile.peek()?.games.entries() ?? [])
    if (!storedGame(record.id) && !storeGame({ ...record, changed: now - at })) return;
}

export function keepOpen(file: GameFile | undefined): void {
  storeThoseOnBoards();
  openFile.value = file;
  forget("file", "sessionStorage");
  if (file)
    remember("file", { id: file.id, name: file.name, base64: file.base64 }, "sessionStorage");
}

export async function restoreOpenFile(): Promise<void> {
  const source = recall<Source>("file", "sessionStorage");
  if (!source || openFile.peek()) return;
  const file = await read(source);
  openFile.value ??= file;
}

export async function savePgn(records: GameRecord[]): Promise<void> {
  const texts = [];
  for (const record of records) {
    // The server gives a line that was only analysed the result that its last position has.
    const result = record.recorded ? record.result : undefined;
    texts.push((await api.writePgn({ ...pgnGameOf(record), result })).pgn);
  }
  const href = URL.createObjectURL(new Blob(texts, { type: "application/x-chess-pgn" }));
  Object.assign(document.createElement("a"), { href, download: "shahmat.pgn" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
