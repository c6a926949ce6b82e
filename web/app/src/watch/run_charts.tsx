import type { VNode } from "preact";
import type uPlot from "uplot";

import type { Run } from "../api.ts";
import { percent, shortCount, signed } from "../format.ts";
import { type Key, t } from "../language.ts";
import { themeColor } from "../theme.ts";
import { type Column, type Format, lineSeries, StepChart } from "./step_chart.tsx";

interface Plan {
  title: Key;
  note?: Key;
  format: Format;
  series: [label: Key, values: (run: Run) => Column][];
}

const plain: Format = (value) => String(Number(value.toPrecision(3)));

function metric(name: string): (run: Run) => Column {
  return ({ metrics }) => metrics[name] ?? metrics.step?.map(() => null) ?? [];
}

/** Over a few rows, since positions arrive a shard at a time. */
function throughput({ metrics }: Run): Column {
  const { "run/positions": positions = [], "run/seconds": seconds = [] } = metrics;
  const span = Math.max(4, Math.round(positions.length / 25));
  const growth = (column: Column, at: number): number =>
    (column[at] ?? 0) - (column[Math.max(0, at - span)] ?? 0);
  return positions.map((_, at) =>
    growth(seconds, at) > 0 ? growth(positions, at) / growth(seconds, at) : null,
  );
}

function lossPlan(head: "policy" | "value"): Plan {
  return {
    title: `watch.${head}_loss`,
    format: plain,
    series: [
      ["watch.training", metric(`train/${head}_loss`)],
      ["watch.held_out", metric(`held_out/${head}_loss`)],
    ],
  };
}

const PLANS: Plan[] = [
  { ...lossPlan("policy"), note: "watch.policy_note" },
  lossPlan("value"),
  { title: "watch.throughput", format: shortCount, series: [["watch.rate", throughput]] },
  { title: "watch.game_length", format: plain, series: [["watch.plies", metric("games/plies")]] },
  {
    title: "watch.results",
    format: percent,
    series: [
      ["watch.decisive", metric("games/decisive")],
      ["short.checkmate", metric("endings/checkmate")],
      ["short.resignation", metric("endings/resignation")],
      ["short.length_limit", metric("endings/length_limit")],
    ],
  },
];

function eloLook(): Pick<uPlot.Options, "series" | "bands"> {
  const edge = (label: Key): uPlot.Series => ({
    ...lineSeries(t(label), 0, signed),
    width: 0,
    points: { show: true, size: 3 },
  });
  const middle = { ...lineSeries("Elo", 0, signed), points: { show: true } };
  return {
    series: [middle, edge("watch.at_most"), edge("watch.at_least")],
    bands: [{ series: [2, 3], fill: `${themeColor("series-0")}33` }],
  };
}

/** The dashboard's charts of a run's ratings and metrics. */
export function RunCharts({ run }: { run: Run }): VNode {
  const sorted = run.ratings.toSorted((a, b) => a.step - b.step);
  const anchor = run.status.ratings?.anchor;
  const bound = (side: number): number[] => sorted.map(({ elo, margin }) => elo + side * margin);
  const steps = (run.metrics.step ?? []) as number[];
  return (
    <div class="cards">
      <section class="card">
        <h2>{anchor === undefined ? "Elo" : t("watch.elo", { anchor })}</h2>
        <StepChart
          title="Elo"
          format={(elo) => String(Math.round(elo))}
          look={eloLook}
          data={[sorted.map(({ step }) => step), bound(0), bound(1), bound(-1)]}
        />
      </section>
      {PLANS.map(({ title, note, format, series }) => (
        <section class="card">
          <h2>{t(title)}</h2>
          <StepChart
            title={t(title)}
            format={format}
            look={() => ({ series: series.map(([label], at) => lineSeries(t(label), at, format)) })}
            data={[steps, ...series.map(([, values]) => values(run))]}
          />
          {note && <p class="faint">{t(note)}</p>}
        </section>
      ))}
    </div>
  );
}
