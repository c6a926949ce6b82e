import type { ComponentChild, VNode } from "preact";

import type { Attempt } from "../api.ts";
import { type Key, t } from "../language.ts";
import { Grid, Ltr } from "../ui/controls.tsx";

const HEADS: Key[] = ["ladder.network", "watch.state", "ladder.step", "ladder.score"];
const STATES: Record<Attempt["state"], Key> = {
  learning: "ladder.learning",
  refused: "ladder.refused",
  "took over": "ladder.took_over",
  "gave way": "ladder.gave_way",
};

const percent = (share: number): string => `${Math.round(100 * share)}%`;

function attemptRow({ network, state, trial, rematch, lesson_share }: Attempt): ComponentChild[] {
  const match = state === "gave way" ? rematch : trial;
  return [
    <Ltr>{network}</Ltr>,
    <>
      {t(STATES[state])} {typeof lesson_share === "number" && <Ltr>{percent(lesson_share)}</Ltr>}
    </>,
    <Ltr>{match?.step.toLocaleString("en") ?? "–"}</Ltr>,
    <Ltr>{match?.games ? percent(match.score) : "–"}</Ltr>,
  ];
}

export function Ladder({ attempts }: { attempts: Attempt[] }): VNode {
  return (
    <div class="ladder" tabIndex={0} role="group" aria-label={t("ladder.title")}>
      <Grid heads={HEADS.map((name) => t(name))} rows={attempts.map(attemptRow)} />
    </div>
  );
}
