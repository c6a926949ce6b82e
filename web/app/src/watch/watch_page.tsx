import { useSignal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";

import { api, type Run } from "../api.ts";
import { ApiError, away, info } from "../connection.ts";
import { type Key, t } from "../language.ts";
import { pause, untilVisible, useTask } from "../tasks.ts";
import { Ladder } from "./ladder.tsx";
import { Openings } from "./openings.tsx";
import { Replay } from "./replay.tsx";
import { RunCharts } from "./run_charts.tsx";
import { Figures, Workers } from "./run_figures.tsx";

const REFRESH_MS = 3000;

function Card({ title, children }: { title: Key; children: ComponentChildren }): VNode {
  return (
    <section class="card">
      <h2>{t(title)}</h2>
      {children}
    </section>
  );
}

function stateOf({ finished, learner }: Run["status"]): "finished" | "running" | "stopped" {
  if (finished) return "finished";
  return learner.alive ? "running" : "stopped";
}

function Dashboard({ name }: { name: string }): VNode {
  const latest = useSignal<Run>();
  const fault = useSignal<string>();
  useTask(async (signal) => {
    for (; ; await pause(REFRESH_MS, signal), await untilVisible(signal)) {
      try {
        latest.value = await api.run(signal);
        fault.value = undefined;
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        fault.value = error.message;
      }
    }
  }, []);
  const run = latest.value;
  const state = (away.value ?? fault.value) ? "unknown" : run && stateOf(run.status);
  const warnings = fault.value ? [fault.value] : (run?.status.warnings ?? []);
  return (
    <main class="watch">
      <h1>
        <bdi>{name}</bdi>
        {state && (
          <span class="badge" data-state={state}>
            {t(`watch.${state}`)}
          </span>
        )}
      </h1>
      {warnings.map((text) => (
        <p class="notice" data-tone="bad" dir="auto">
          {text}
        </p>
      ))}
      {run && (
        <>
          <Figures status={run.status} />
          <RunCharts run={run} />
          {run.status.ladder.length > 0 && (
            <Card title="ladder.title">
              <Ladder attempts={run.status.ladder} />
            </Card>
          )}
          <Replay />
          <Card title="watch.openings">
            <Openings newest={() => latest.peek()?.networks[0]?.name} />
          </Card>
          <Card title="watch.play_network">
            <div class="network-links">
              {run.networks.map(({ name, step }) => (
                <a key={name} class="button" href={`#/play?network=${encodeURIComponent(name)}`}>
                  {t("network.step", { step: step.toLocaleString("en") })}
                </a>
              ))}
            </div>
          </Card>
          <Card title="watch.workers">
            <Workers status={run.status} />
          </Card>
        </>
      )}
    </main>
  );
}

export function WatchPage(): VNode {
  const name = info.value?.run;
  if (name) return <Dashboard key={name} name={name} />;
  return (
    <main class="watch">
      <h1>{t("page.watch")}</h1>
      <p>{t("watch.no_run")}</p>
      <pre dir="ltr">{"./run train --minutes 10\n./run play --run runs/default"}</pre>
    </main>
  );
}
