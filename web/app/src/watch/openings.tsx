import { useSignal } from "@preact/signals";
import type { VNode } from "preact";

import { api, type Opening } from "../api.ts";
import { percent } from "../format.ts";
import { t } from "../language.ts";
import { pause, useTask } from "../tasks.ts";
import { Grid, Ltr } from "../ui/controls.tsx";

const COLOURED_MOVES = 5;
const LOOK_MS = 500;

/** A row for each network: how it divides its first move, and the line that it likes best. */
export function Openings({ newest }: { newest: () => string | undefined }): VNode {
  const found = useSignal<Opening[]>([]);
  // One request at a time: a deep network takes seconds to open, and a run may publish faster.
  useTask(async (signal) => {
    for (let known; ; await pause(LOOK_MS, signal)) {
      if (known === newest()) continue;
      known = newest();
      found.value = (await api.runOpenings(signal)).networks;
    }
  }, []);
  const openings = found.value;
  const peak = (san: string): number =>
    Math.max(...openings.map((each) => each.first_moves[san] ?? 0));
  const moves = Object.keys(openings[0]?.first_moves ?? {})
    .sort((a, b) => peak(b) - peak(a))
    .slice(0, COLOURED_MOVES);
  const rows = openings.map(({ step, first_moves, line_san }) => {
    const words = (san: string): string => `${san} ${percent(first_moves[san] ?? 0)}`;
    const parts = moves.map((san, at) => {
      const share = first_moves[san] ?? 0;
      const style = { width: `${100 * share}%`, background: `var(--series-${at})` };
      return (
        <span style={style} title={words(san)}>
          {share >= 0.08 && san}
        </span>
      );
    });
    const line = line_san.map((san, at) => (at % 2 === 0 ? `${at / 2 + 1}.\u00a0${san}` : san));
    return [
      <Ltr>{step.toLocaleString("en")}</Ltr>,
      <div class="first-moves" dir="ltr" role="img" aria-label={moves.map(words).join(", ")}>
        {parts}
      </div>,
      <Ltr>{line.join(" ")}</Ltr>,
    ];
  });
  return (
    <div class="openings">
      <div class="move-colours" dir="ltr" aria-hidden="true">
        {moves.map((san, at) => (
          <span style={{ background: `var(--series-${at})` }}>{san}</span>
        ))}
      </div>
      <Grid
        heads={[t("watch.step"), t("watch.first_move"), t("watch.favourite_line")]}
        rows={rows}
      />
    </div>
  );
}
