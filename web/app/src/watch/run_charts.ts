import type uPlot from "uplot";

import type { Run } from "../api.ts";
import { axis, Chart, themeColor } from "../chart.ts";
import { h } from "../dom.ts";
import { percent, shortCount, signed } from "../format.ts";
import { type Key, t } from "../language.ts";

type Column = (number | null)[];
type Format = (value: number) => string;

interface Plan {
  title: Key;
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
  lossPlan("policy"),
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

export function lineSeries(label: string, at: number, format: Format): uPlot.Series {
  return {
    label,
    stroke: themeColor(`series-${at}`),
    width: 2,
    spanGaps: true,
    points: { show: false },
    // With the pointer elsewhere, the legend gives the latest figures.
    value: (plot, pointed: number | null, column, row) => {
      const latest = (plot.data[column] as Column | undefined)?.findLast((each) => each !== null);
      const value = row === null ? latest : pointed;
      return typeof value === "number" ? format(value) : "–";
    },
  };
}

export function stepChart(
  title: string,
  format: Format,
  options: Pick<uPlot.Options, "series" | "bands" | "legend">,
  signal: AbortSignal,
): Chart {
  const steps = { ...lineSeries(t("watch.step"), 0, shortCount), stroke: undefined };
  const axes = [axis(shortCount, 30), axis(format, 56)];
  return new Chart(
    title,
    { ...options, height: 200, axes, series: [steps, ...options.series] },
    signal,
  );
}

/** The dashboard's charts of a run's ratings and metrics. */
export class RunCharts {
  readonly cards: HTMLElement[];
  private readonly eloTitle = h("h2");
  private readonly elo: Chart;
  private readonly charts: [Plan, Chart][];

  constructor(signal: AbortSignal) {
    const edge = (label: Key): uPlot.Series => ({
      ...lineSeries(t(label), 0, signed),
      width: 0,
      points: { show: true, size: 3 },
    });
    const series = [
      { ...lineSeries("Elo", 0, signed), points: { show: true } },
      edge("watch.at_most"),
      edge("watch.at_least"),
    ];
    const bands: uPlot.Band[] = [{ series: [2, 3], fill: `${themeColor("series-0")}33` }];
    this.elo = stepChart("Elo", (elo) => String(Math.round(elo)), { series, bands }, signal);
    this.charts = PLANS.map((plan) => {
      const lines = plan.series.map(([label], at) => lineSeries(t(label), at, plan.format));
      return [plan, stepChart(t(plan.title), plan.format, { series: lines }, signal)];
    });
    this.cards = [
      h("section", { class: "card" }, this.eloTitle, this.elo.element),
      ...this.charts.map(([{ title }, chart]) =>
        h("section", { class: "card" }, h("h2", {}, t(title)), chart.element),
      ),
    ];
  }

  show(run: Run): void {
    const sorted = run.ratings.toSorted((a, b) => a.step - b.step);
    const anchor = run.status.ratings?.anchor;
    this.eloTitle.textContent = anchor === undefined ? "Elo" : t("watch.elo", { anchor });
    const bound = (side: number): number[] => sorted.map(({ elo, margin }) => elo + side * margin);
    this.elo.plot.setData([sorted.map(({ step }) => step), bound(0), bound(1), bound(-1)]);
    const steps = (run.metrics.step ?? []) as number[];
    for (const [plan, chart] of this.charts)
      chart.plot.setData([steps, ...plan.series.map(([, values]) => values(run))]);
  }
}
