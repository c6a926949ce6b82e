import type { TargetedMouseEvent, VNode } from "preact";

import { mainLine, START } from "../game/game.ts";
import { analysing } from "../game/table.ts";
import { t } from "../language.ts";
import type { Reviewed } from "./review_view.tsx";

/** White's chances through a game, with its mistakes marked. A press goes to a move. */
export function GameGraph({ game, verdicts }: Reviewed): VNode {
  const ids = [START, ...mainLine(game).map(({ id }) => id)];
  const plies = ids.length - 1;
  const x = (ply: number): number => (100 * ply) / Math.max(1, plies);
  const y = (chances: number): number => 94 - 88 * chances;
  const chances = [verdicts[0], ...verdicts].map((verdict) => verdict?.chances ?? 0.5);
  const curve = chances.map((each, ply) => `${x(ply)},${y(each)}`).join(" ");
  const reached = x(verdicts.length);
  const shown = ids.indexOf(analysing.cursor.value);
  const press = ({ clientX, currentTarget }: TargetedMouseEvent<SVGElement>): void => {
    const { left, width } = currentTarget.getBoundingClientRect();
    analysing.go(ids[Math.round((plies * (clientX - left)) / width)] ?? game.end);
  };
  const isBusy = verdicts.length < plies;
  return (
    <div class="graph" dir="ltr" aria-busy={isBusy}>
      <svg
        viewBox="0 0 100 100"
        preserveAspectRatio="none"
        role="img"
        aria-label={t("analyse.graph")}
        onClick={press}
      >
        <title>{t("analyse.graph")}</title>
        <rect class="black" width={reached} height="100" />
        <polygon class="white" points={`0,100 ${curve} ${reached},100`} />
        <path class="middle" d="M0 50H100" />
        {shown >= 0 && plies > 0 && <path class="cursor" d={`M${x(shown)} 0V100`} />}
        {verdicts.map(
          ({ judgement, chances }, ply) =>
            judgement && <path class={`dot ${judgement}`} d={`M${x(ply + 1)} ${y(chances)}h0`} />,
        )}
      </svg>
      {isBusy && (
        <progress
          max={plies}
          value={verdicts.length}
          aria-label={t("analyse.reviewing", { done: verdicts.length, all: plies })}
        />
      )}
    </div>
  );
}
