import { signal } from "@preact/signals";

import english from "./languages/en.json";
import { recall, remember } from "./storage.ts";

export type Key = keyof typeof english;
type Texts = Partial<Record<string, string>>;

const files = import.meta.glob<Texts>("./languages/*.json", { eager: true, import: "default" });
const languages = new Map(
  Object.entries(files).map(([path, texts]) => [path.replace(/^.*\/|\.json$/g, ""), texts]),
);

const current = signal(
  [recall<string>("language"), ...navigator.languages.map((tag) => tag.split("-")[0])].find(
    (code) => languages.has(code ?? ""),
  ) ?? "en",
);

export function language(): string {
  return current.value;
}

export function languageNames(): [code: string, name: string][] {
  return [...languages].map(([code, texts]) => [code, texts["language.name"] ?? code]);
}

export function setLanguage(code: string): void {
  current.value = code;
  remember("language", code);
}

/** For a key made of what the server sent. Nothing if no language has it. */
export function lookUp(key: string): string | undefined {
  return languages.get(current.value)?.[key] ?? (english as Texts)[key];
}

/** Each value is isolated, so that a Latin name cannot reorder a right-to-left sentence. */
export function t(key: Key, values: Record<string, string | number> = {}): string {
  const text = lookUp(key) ?? key;
  const isolate = lookUp("language.direction") === "rtl";
  return text.replace(/\{(\w+)\}/g, (_, name: string) =>
    isolate ? `\u2068${values[name]}\u2069` : String(values[name]),
  );
}
