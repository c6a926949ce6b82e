import { api, type Run, type Worker } from "../api.ts";
import { type Child, fill, h, ltr, table } from "../dom.ts";
import { clockTime, shortCount, signed } from "../format.ts";
import { type Key, t } from "../language.ts";
import type { PageContext } from "../page.ts";
import { pause, untilVisible } from "../tasks.ts";
import { openingsTable } from "./openings.ts";
import { Replay } from "./replay.ts";
import { RunCharts } from "./run_charts.ts";

const REFRESH_MS = 3000;
const MOST_WORKER_ROWS = 100;

function eloText({ elo, elo_margin, ratings }: Run["status"]): string {
  const newest = ratings?.networks.at(-1);
  if (elo === null || !newest) return "–";
  if (newest.elo_high === null)
    return newest.elo_low === null ? "–" : `≥ ${signed(newest.elo_low)}`;
  if (newest.elo_low === null) return `≤ ${signed(newest.elo_high)}`;
  return `${signed(elo)} ± ${Math.round(elo_margin ?? 0)}`;
}

function figures({ status }: Run): Child[] {
  const step = status.ratings?.networks.at(-1)?.step;
  const all: [Key, string][] = [
    ["watch.elo_figure", eloText(status)],
    ["watch.games", shortCount(status.games)],
    ["watch.positions", shortCount(status.positions)],
    ["watch.steps", shortCount(status.steps)],
    ["watch.rate", shortCount(status.positions_per_second)],
    ["watch.time", clockTime(60 * status.minutes)],
  ];
  return all.map(([name, value]) =>
    h(
      "div",
      { class: "card" },
      h("dt", {}, t(name, { step: step?.toLocaleString("en") ?? "–" })),
      h("dd", {}, ltr(value)),
    ),
  );
}

function workersTable({ status }: Run): Child[] {
  // Those in trouble first, since a large run has more than are shown.
  const all = [...status.lost_workers, ...status.workers].sort(
    (a, b) => b.flags.length - a.flags.length,
  );
  if (all.length === 0) return [h("p", {}, t("watch.no_workers"))];
  const row = (worker: Worker): Child[] => [
    ltr(worker.name),
    ltr(worker.host ?? "?"),
    ltr(shortCount(worker.positions_per_second ?? 0)),
    ltr(clockTime(worker.network_age_seconds)),
    ltr(clockTime(Math.max(0, worker.silent_seconds))),
    worker.flags.length > 0
      ? h("bdi", { class: "blunder" }, worker.flags.join("; "))
      : t("watch.fine"),
  ];
  const heads: Key[] = [
    "watch.worker",
    "watch.host",
    "watch.rate",
    "watch.network_age",
    "watch.silent",
    "watch.state",
  ];
  return [
    table(
      heads.map((key) => t(key)),
      all.slice(0, MOST_WORKER_ROWS).map(row),
    ),
    all.length > MOST_WORKER_ROWS &&
      h("p", {}, t("watch.more_workers", { count: all.length - MOST_WORKER_ROWS })),
  ];
}

function networkLinks({ networks }: Run): Child[] {
  return networks.map(({ name, step }) =>
    h(
      "a",
      { class: "button", href: `#/play?network=${encodeURIComponent(name)}`, "data-key": name },
      t("network.step", { step: step.toLocaleString("en") }),
    ),
  );
}

function wideCard(title: Key, content: HTMLElement): HTMLElement {
  const scroller = h(
    "div",
    { class: "scroller", tabindex: 0, role: "group", "aria-label": t(title) },
    content,
  );
  return h("section", { class: "card wide" }, h("h2", {}, t(title)), scroller);
}

export async function watchPage({ root, info, signal }: PageContext): Promise<void> {
  if (info.run === null) {
    const commands = h(
      "pre",
      { dir: "ltr" },
      "./run train --minutes 10\n./run play --run runs/default",
    );
    return root.append(h("h1", {}, t("page.watch")), h("p", {}, t("watch.no_run")), commands);
  }
  const state = h("span", { class: "badge" });
  const warnings = h("div");
  const summary = h("dl", { class: "figures" });
  const workers = h("div", { class: "workers" });
  const networks = h("div", { class: "network-links" });
  const openings = h("div", { class: "openings" });
  const charts = new RunCharts(signal);
  const replay = new Replay(signal);
  root.append(
    h("h1", {}, h("bdi", {}, info.run), state),
    warnings,
    summary,
    h("div", { class: "cards" }, ...charts.cards),
    replay.element,
    wideCard("watch.openings", openings),
    wideCard("watch.play_network", networks),
    wideCard("watch.workers", workers),
  );

  // A deep network takes seconds to open, and nothing else should wait for that.
  let openingsOf: string | undefined;
  let asking = false;
  const showOpenings = async (newest: string | undefined): Promise<void> => {
    if (asking || newest === openingsOf) return;
    asking = true;
    fill(openings, openingsTable((await api.runOpenings(signal)).networks));
    [asking, openingsOf] = [false, newest];
  };
  for (; ; await pause(REFRESH_MS, signal), await untilVisible(signal)) {
    const run = await api.run(signal);
    const { finished, learner, warnings: texts } = run.status;
    fill(state, t(finished ? "watch.finished" : learner.alive ? "watch.running" : "watch.stopped"));
    fill(
      warnings,
      ...texts.map((text) => h("p", { class: "notice", "data-tone": "bad", dir: "auto" }, text)),
    );
    fill(summary, ...figures(run));
    fill(workers, ...workersTable(run));
    fill(networks, ...networkLinks(run));
    charts.show(run);
    if (replay.isEmpty) void replay.refresh();
    void showOpenings(run.networks[0]?.name);
  }
}
