// What a tab holds is kept twice: for itself, so that two tabs can hold two games, and for a new
// tab to start from. A browser may refuse storage altogether, or have no more room.

type Store = "localStorage" | "sessionStorage";
const PREFIX = "shahmat.";

function attempt<T>(store: Store, use: (storage: Storage) => T): T | undefined {
  try {
    return use(window[store]);
  } catch {
    return undefined;
  }
}

export function recall<T>(key: string, store: Store = "localStorage"): T | undefined {
  const read = (storage: Storage): T | null =>
    JSON.parse(storage.getItem(PREFIX + key) ?? "null") as T | null;
  return attempt(store, read) ?? undefined;
}

/** Says whether the browser took it. */
export function remember(key: string, value: unknown, store: Store = "localStorage"): boolean {
  const write = (storage: Storage): boolean => {
    storage.setItem(PREFIX + key, JSON.stringify(value));
    return true;
  };
  return attempt(store, write) ?? false;
}

export function forget(key: string, store: Store = "localStorage"): void {
  attempt(store, (storage) => storage.removeItem(PREFIX + key));
}

export function keysStartingWith(start: string): string[] {
  return (attempt("localStorage", Object.keys) ?? [])
    .filter((key) => key.startsWith(PREFIX + start))
    .map((key) => key.slice(PREFIX.length));
}

export function recallForTab<T>(key: string): T | undefined {
  return recall<T>(key, "sessionStorage") ?? recall<T>(key);
}

export function rememberForTab(key: string, value: unknown): void {
  remember(key, value, "sessionStorage");
  remember(key, value);
}
