import { effect, signal } from "@preact/signals";

import { recall, remember } from "./storage.ts";

export const dark = signal(
  recall<boolean>("dark") ?? matchMedia("(prefers-color-scheme: dark)").matches,
);

effect(() => {
  document.documentElement.dataset.theme = dark.value ? "dark" : "light";
});

export function changeTheme(): void {
  remember("dark", (dark.value = !dark.value));
}

/** For a canvas, which cannot read the style sheet. */
export function themeColor(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}
