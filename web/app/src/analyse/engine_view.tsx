import type { VNode } from "preact";
import { useRef } from "preact/hooks";

import type { Position, Result, Search, SearchedMove, Wdl } from "../api.ts";
import { type Arrow, arrowFor } from "../board/arrows.tsx";
import { percent, shortCount } from "../format.ts";
import { numbered } from "../game/notation.ts";
import type { Standing } from "../game/standing.ts";
import { t } from "../language.ts";
import { Grid, Ltr } from "../ui/controls.tsx";
import { tryMove } from "./editing.ts";
import { forWhite, scoreText } from "./evaluation.ts";
import { LINES } from "./live_search.ts";

const MOVES_COMPARED = 5;
const LEAST_ARROW_SHARE = 0.04;
// Of the expected score.
const MOST_LOST_BY_ADVICE = 0.05;
const CERTAIN: Partial<Record<Result, Wdl>> = {
  "1-0": [1, 0, 0],
  "1/2-1/2": [0, 1, 0],
  "0-1": [0, 0, 1],
};

function visitShare(move: SearchedMove, search: Search): number {
  return move.visits / Math.max(1, search.visits - 1);
}

/** The search's favourites, and the network's own if it is not among them. */
function compared(search: Search): SearchedMove[] {
  const favourite = search.moves.reduce((a, b) => (b.prior > a.prior ? b : a));
  const first = search.moves.slice(0, MOVES_COMPARED);
  return first.includes(favourite) ? first : [...first.slice(0, -1), favourite];
}

/** The lines share the visits equally, however poor, and a proven mate needs none. */
function adviceWeight(move: SearchedMove, search: Search): number {
  const [best] = search.moves;
  const score = ({ wdl }: SearchedMove): number => (wdl ? wdl[0] + wdl[1] / 2 : 0);
  if (!best || move === best) return Math.max(1 / LINES, visitShare(move, search));
  const isAsGood = score(best) - score(move) < MOST_LOST_BY_ADVICE && (best.mate ?? 0) <= 0;
  return isAsGood ? visitShare(move, search) : 0;
}

export function arrowsFor(search: Search): Arrow[] {
  return compared(search)
    .flatMap((move) => [
      { ...arrowFor(move.uci, "prior"), weight: move.prior },
      { ...arrowFor(move.uci, "visits"), weight: adviceWeight(move, search) },
    ])
    .filter(({ weight }) => weight >= LEAST_ARROW_SHARE);
}

/** Without new chances the old ones stay, so that the bar does not jump. */
function Chances({ chances }: { chances?: Wdl }): VNode {
  const last = useRef<Wdl | undefined>(undefined);
  last.current = chances ?? last.current;
  const [white, draw, black] = last.current ?? [0, 1, 0];
  const words = { white: percent(white), draw: percent(draw), black: percent(black) };
  return (
    <div class="chances" dir="ltr" role="img" aria-label={t("analyse.chances", words)}>
      {Object.entries({ white, draw, black }).map(([name, share]) => (
        <span class={name} style={{ flexGrow: String(share) }}>
          {last.current && share >= 0.12 && percent(share)}
        </span>
      ))}
    </div>
  );
}

interface Props {
  position: Position;
  standing?: Standing;
  search?: Search;
}

/** The score, the chances and the best lines. */
export function EngineLines({ position, standing, search }: Props): VNode {
  const chances = search ? forWhite(search.wdl, position.turn) : CERTAIN[standing?.result ?? "*"];
  const lines = search?.moves.filter((each) => each.wdl && each.line_san.length > 0) ?? [];
  const play = ({ uci }: SearchedMove): void => {
    const move = standing?.legal.find((each) => each.uci === uci);
    if (move) tryMove(move);
  };
  return (
    <section class="engine" data-pane="engine">
      <p class="summary">
        {search && <strong dir="ltr">{scoreText(search.moves[0], position.turn)}</strong>}
        {search && t("analyse.nodes", { nodes: shortCount(search.visits) })}
        {standing?.ending && t(`short.${standing.ending}`)}
      </p>
      <Chances chances={chances} />
      <div class="lines" dir="ltr">
        {lines.map((line) => (
          <button type="button" onClick={() => play(line)}>
            <strong>{scoreText(line, position.turn)}</strong>
            {numbered(line.line_san.slice(0, 12), position)}
          </button>
        ))}
      </div>
    </section>
  );
}

/** The network's priors beside the search's visits. */
export function Comparison({ search }: { search?: Search }): VNode {
  const bar = (kind: string, share: number): VNode => (
    <span class={`share ${kind}`} style={{ "--share": `${100 * share}%` }}>
      <Ltr>{percent(share)}</Ltr>
    </span>
  );
  const rows =
    search &&
    compared(search).map((move) => [
      <Ltr>{move.san}</Ltr>,
      bar("prior", move.prior),
      bar("visits", visitShare(move, search)),
    ]);
  return (
    <Grid heads={[t("analyse.move"), t("analyse.prior"), t("analyse.visits")]} rows={rows ?? []} />
  );
}
