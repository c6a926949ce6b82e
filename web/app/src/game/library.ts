// The user's games, each under a key of its own, so that two tabs never write over a list.
import { signal } from "@preact/signals";

import { forget, keysStartingWith, recall, remember } from "../storage.ts";
import type { GameRecord } from "./record.ts";

const PREFIX = "game.";

/** The last game that was to be stored is not. */
export const storageRefused = signal(false);

export function storedGame(id: string): GameRecord | undefined {
  return recall<GameRecord>(PREFIX + id);
}

export function storeGame(record: GameRecord): boolean {
  storageRefused.value = !remember(PREFIX + record.id, record);
  return !storageRefused.value;
}

export function deleteGame(id: string): void {
  forget(PREFIX + id);
}

/** The newest first. */
export function storedGames(): GameRecord[] {
  return keysStartingWith(PREFIX)
    .flatMap((key) => recall<GameRecord>(key) ?? [])
    .sort((a, b) => b.changed - a.changed);
}
