import { signal } from "@preact/signals";

import { forget, recall, remember } from "../storage.ts";
import type { Exercise, Lesson } from "./lessons.ts";

// Also kept here, for a browser that refuses storage.
const solvedNow = signal<string[]>([]);

function solved(): Set<string> {
  const stored = recall<unknown>("solved");
  return new Set([...solvedNow.value, ...(Array.isArray(stored) ? (stored as string[]) : [])]);
}

export function isSolved({ id }: Exercise): boolean {
  return solved().has(id);
}

export function markSolved({ id }: Exercise): void {
  solvedNow.value = [...solvedNow.value, id];
  remember("solved", [...solved()]);
}

export function solvedIn(lesson: Lesson): number {
  return lesson.exercises.filter(isSolved).length;
}

export function hasBegun(): boolean {
  return solved().size > 0;
}

export function resetProgress(): void {
  forget("solved");
  solvedNow.value = [];
}
