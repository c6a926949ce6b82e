import "uplot/dist/uPlot.min.css";

import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";

import { shortCount } from "../format.ts";
import { language, t } from "../language.ts";
import { dark, themeColor } from "../theme.ts";

export type Column = (number | null)[];
export type Format = (value: number) => string;

const HEIGHT = 200;

function axis(format: Format, size: number): uPlot.Axis {
  const line = { stroke: themeColor("line"), width: 1 };
  const values: uPlot.Axis.Values = (_, ticks) => ticks.map(format);
  return { stroke: themeColor("faint"), grid: line, ticks: line, size, values };
}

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

/** The steps that the user has zoomed in on. */
function zoomOf({ data, scales }: uPlot): { min: number; max: number } | undefined {
  const { min, max } = scales.x ?? {};
  if (typeof min !== "number" || typeof max !== "number") return undefined;
  const isPart = min > (data[0][0] ?? min) || max < (data[0][data[0].length - 1] ?? max);
  return isPart ? { min, max } : undefined;
}

interface Props {
  title: string;
  format: Format;
  /** Called again for another theme or language. */
  look: () => Pick<uPlot.Options, "series" | "bands">;
  data: [steps: number[], ...Column[]];
}

export function StepChart({ title, format, look, data }: Props): VNode {
  const holder = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | undefined>(undefined);
  const show = (chart: uPlot, zoom: ReturnType<typeof zoomOf>): void =>
    chart.batch(() => {
      chart.setData(data, !zoom);
      if (zoom) chart.setScale("x", zoom);
    });
  useLayoutEffect(() => {
    const element = holder.current;
    if (!element) return;
    const { series, bands } = look();
    const steps = { ...lineSeries(t("watch.step"), 0, shortCount), stroke: undefined };
    const size = (): { width: number; height: number } => ({
      width: element.clientWidth,
      height: HEIGHT,
    });
    const axes = [axis(shortCount, 30), axis(format, 56)];
    const options = {
      ...size(),
      axes,
      bands,
      series: [steps, ...series],
      scales: { x: { time: false } },
    };
    const chart = new uPlot(options, data, element);
    show(chart, plot.current && zoomOf(plot.current));
    plot.current = chart;
    const observer = new ResizeObserver(() => chart.setSize(size()));
    observer.observe(element);
    return () => {
      observer.disconnect();
      chart.destroy();
    };
  }, [dark.value, language()]);
  const shown = useRef(data);
  useLayoutEffect(() => {
    if (plot.current && shown.current !== data) show(plot.current, zoomOf(plot.current));
    shown.current = data;
  }, [data]);
  return <div ref={holder} class="chart" dir="ltr" role="img" aria-label={title} />;
}
