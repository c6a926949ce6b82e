import { signal, useSignal } from "@preact/signals";

import { api, type GameFields, type Search } from "../api.ts";
import { ApiError, ping } from "../connection.ts";
import { availableNetwork } from "../game/networks.tsx";
import { standingOf } from "../game/standing.ts";
import { recallForTab, rememberForTab } from "../storage.ts";
import { pause, untilVisible, useTask } from "../tasks.ts";

export const LINES = 3;
const FIRST_SLICE_MS = 60;
const SLICE_MS = 400;
const MOST_NODES = 3_000_000;

export const analysisNetwork = signal(recallForTab<string>("analyse.network"));

export function chooseNetwork(name: string): void {
  rememberForTab("analyse.network", (analysisNetwork.value = name));
}

/** Nothing until the first answer, or where the game has ended. */
export function useLiveSearch(game: GameFields): Search | undefined {
  const fields = { ...game, network: availableNetwork(analysisNetwork.value), lines: LINES };
  const key = JSON.stringify(fields);
  const found = useSignal<[string, Search]>();
  // In short requests, which the server joins into one search. A browser allows only a few
  // connections, and a long one would keep a move in another tab waiting.
  const searchOn = async (signal: AbortSignal): Promise<void> => {
    if ((await standingOf(game)).ending) return;
    for (let movetime = FIRST_SLICE_MS, nodes = 0; nodes < MOST_NODES; movetime = SLICE_MS) {
      await untilVisible(signal);
      try {
        const search = await api.search({ ...fields, movetime }, signal);
        found.value = [key, search];
        nodes += search.proven ? Infinity : search.nodes;
      } catch (error) {
        if (!(error instanceof ApiError && error.status === 404)) throw error;
        // The run has deleted that network, and the new list ends this search.
        await Promise.all([ping(), pause(SLICE_MS, signal)]);
      }
    }
  };
  useTask(searchOn, [key]);
  return found.value?.[0] === key ? found.value[1] : undefined;
}
