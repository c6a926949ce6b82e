import type { ComponentChild, VNode } from "preact";

import type { Run, Worker } from "../api.ts";
import { clockTime, shortCount, signed } from "../format.ts";
import { type Key, t } from "../language.ts";
import { Grid, Ltr } from "../ui/controls.tsx";

const MOST_WORKER_ROWS = 100;
const WORKER_HEADS = ["worker", "host", "rate", "network_age", "silent", "state"] as const;

type Props = Pick<Run, "status">;

function eloText({ elo, elo_margin, ratings }: Run["status"]): string {
  const newest = ratings?.networks.at(-1);
  if (elo === null || !newest) return "–";
  if (newest.elo_high === null)
    return newest.elo_low === null ? "–" : `≥ ${signed(newest.elo_low)}`;
  if (newest.elo_low === null) return `≤ ${signed(newest.elo_high)}`;
  return `${signed(elo)} ± ${Math.round(elo_margin ?? 0)}`;
}

export function Figures({ status }: Props): VNode {
  const step = status.ratings?.networks.at(-1)?.step;
  const average = status.minutes > 0 ? shortCount(status.positions / (60 * status.minutes)) : "–";
  const all: [Key, string][] = [
    ["watch.elo_figure", eloText(status)],
    ["watch.games", shortCount(status.games)],
    ["watch.positions", shortCount(status.positions)],
    ["watch.steps", shortCount(status.steps)],
    status.workers.length > 0
      ? ["watch.rate", shortCount(status.positions_per_second)]
      : ["watch.average_rate", average],
    ["watch.time", clockTime(60 * status.minutes)],
  ];
  return (
    <dl class="figures">
      {all.map(([name, value]) => (
        <div class="card">
          <dt>{t(name, { step: step?.toLocaleString("en") ?? "–" })}</dt>
          <dd>
            <Ltr>{value}</Ltr>
          </dd>
        </div>
      ))}
    </dl>
  );
}

function workerRow(worker: Worker): ComponentChild[] {
  const figures = [
    worker.name,
    worker.host ?? "?",
    shortCount(worker.positions_per_second ?? 0),
    clockTime(worker.network_age_seconds),
    clockTime(Math.max(0, worker.silent_seconds)),
  ];
  const { flags } = worker;
  const state = flags.length > 0 ? <bdi class="blunder">{flags.join("; ")}</bdi> : t("watch.fine");
  return [...figures.map((figure) => <Ltr>{figure}</Ltr>), state];
}

export function Workers({ status }: Props): VNode {
  // Those in trouble first, since a large run has more than are shown.
  const all = [...status.lost_workers, ...status.workers].sort(
    (a, b) => b.flags.length - a.flags.length,
  );
  if (all.length === 0) return <p>{t("watch.no_workers")}</p>;
  const hidden = all.length - MOST_WORKER_ROWS;
  return (
    <div class="workers" tabIndex={0} role="group" aria-label={t("watch.workers")}>
      <Grid
        heads={WORKER_HEADS.map((name) => t(`watch.${name}`))}
        rows={all.slice(0, MOST_WORKER_ROWS).map(workerRow)}
      />
      {hidden > 0 && <p>{t("watch.more_workers", { count: hidden })}</p>}
    </div>
  );
}
