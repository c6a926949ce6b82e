import { useSignal } from "@preact/signals";

import { api, type Description, type GameFields } from "../api.ts";
import { useTask } from "../tasks.ts";

/** What the rules say of the last position of a line. */
export type Standing = Pick<Description, "legal" | "ending" | "result" | "bare_king">;

const MOST_KEPT = 200;
const kept = new Map<string, { asked: Promise<Standing>; known?: Standing }>();

export function standingOf(fields: GameFields): Promise<Standing> {
  const key = JSON.stringify(fields);
  const entry = kept.get(key) ?? {
    asked: api.game(fields).then(
      ({ legal, ending, result, bare_king }): Standing =>
        (entry.known = { legal, ending, result, bare_king }),
      (error) => {
        kept.delete(key);
        throw error;
      },
    ),
  };
  kept.set(key, entry);
  for (const oldest of [...kept.keys()].slice(0, -MOST_KEPT)) kept.delete(oldest);
  return entry.asked;
}

/** Nothing until the server has said. */
export function useStanding(fields: GameFields): Standing | undefined {
  const key = JSON.stringify(fields);
  const heard = useSignal<[string, Standing]>();
  useTask(
    async (signal) => {
      const standing = await standingOf(fields);
      if (!signal.aborted) heard.value = [key, standing];
    },
    [key],
  );
  return heard.value?.[0] === key ? heard.value[1] : kept.get(key)?.known;
}
