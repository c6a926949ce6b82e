import type { VNode } from "preact";

import type { Color, Judgement } from "../api.ts";
import { COLORS } from "../board/placement.ts";
import { type Game, mainLine, type Node, pathTo, positionAt } from "../game/game.ts";
import { JUDGEMENT_SIGNS, numbered } from "../game/notation.ts";
import { analysing } from "../game/table.ts";
import { t } from "../language.ts";
import { Action, Grid, Ltr } from "../ui/controls.tsx";
import { tryLine } from "./editing.ts";
import type { Verdict } from "./review.ts";

const JUDGEMENTS = Object.keys(JUDGEMENT_SIGNS) as Judgement[];

export interface Reviewed {
  game: Game;
  verdicts: Verdict[];
}

function marked({ game, verdicts }: Reviewed, color?: Color, kind?: Judgement): Node[] {
  return mainLine(game).filter(({ move }, ply) => {
    const judgement = verdicts[ply]?.judgement;
    return judgement && judgement === (kind ?? judgement) && move.after.turn !== color;
  });
}

/** After the last comes the first again. */
function goToNext(game: Game, nodes: Node[]): void {
  const passed = pathTo(game, analysing.cursor.peek());
  const next = nodes.find((node) => !passed.includes(node)) ?? nodes[0];
  if (next) analysing.go(next.id);
}

export function NextMistake(props: Reviewed & { onGo: () => void }): VNode {
  const nodes = marked(props);
  return (
    <Action
      label="analyse.next_mistake"
      enabled={nodes.length > 0}
      act={() => {
        goToNext(props.game, nodes);
        props.onGo();
      }}
    />
  );
}

/** What was better than a marked move. A press plays that line out, as a variation. */
export function BetterLine({
  game,
  node,
  verdict,
}: {
  game: Game;
  node: Node;
  verdict: Verdict;
}): VNode | null {
  const { judgement, better } = verdict;
  if (!judgement || !better) return null;
  return (
    <button
      type="button"
      class="better"
      onClick={() => void tryLine(game, node.parent, better.line)}
    >
      <strong class={judgement}>{t(`analyse.${judgement}`)}.</strong>{" "}
      {t("analyse.better", { move: better.line_san[0] ?? "" })}
      <span dir="ltr">{numbered(better.line_san, positionAt(game, node.parent))}</span>
    </button>
  );
}

export function ReviewCounts(props: Reviewed): VNode {
  const { game, verdicts } = props;
  const [done, all] = [verdicts.length, mainLine(game).length];
  const count = (color: Color, kind: Judgement): VNode => {
    const nodes = marked(props, color, kind);
    return (
      <button
        type="button"
        class={nodes.length > 0 ? kind : "faint"}
        data-count={`${color} ${kind}`}
        onClick={() => goToNext(game, nodes)}
      >
        <Ltr>{done < all ? `${nodes.length || ""}…` : nodes.length}</Ltr>
      </button>
    );
  };
  return (
    <section class="review" data-pane="review" aria-busy={done < all}>
      <Grid
        heads={["", ...JUDGEMENTS.map((kind) => t(`analyse.${kind}`))]}
        rows={COLORS.map((color) => [
          t(`color.${color}`),
          ...JUDGEMENTS.map((kind) => count(color, kind)),
        ])}
      />
      <p class="faint">{done < all ? t("analyse.reviewing", { done, all }) : t("analyse.judge")}</p>
    </section>
  );
}
