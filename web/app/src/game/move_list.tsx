import type { ComponentChild, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import type { Judgement } from "../api.ts";
import { t } from "../language.ts";
import { wordsOf } from "./comments.ts";
import { childrenOf, continuation, type Game, mainLine, type Node, positionAt } from "./game.ts";
import { annotated, moveNumber } from "./notation.ts";

interface Props {
  game: Game;
  cursor: number;
  go: (id: number) => void;
  /** With variations and comments. */
  whole?: boolean;
  /** Of the main line's moves. */
  judgements?: (Judgement | null)[];
}

function moveButton(props: Props, node: Node, number = "", judgement?: Judgement | null): VNode {
  return (
    <button
      key={node.id}
      type="button"
      class={judgement ?? undefined}
      tabIndex={-1}
      title={judgement ? t(`analyse.${judgement}`) : undefined}
      aria-current={node.id === props.cursor ? "step" : undefined}
      onClick={() => props.go(node.id)}
    >
      {number + annotated(node.move.san, node.glyphs, judgement)}
    </button>
  );
}

function comment(text: string | undefined, key: string): VNode[] {
  const words = wordsOf(text);
  return words
    ? [
        <bdi key={key} class="comment">
          {words}
        </bdi>,
      ]
    : [];
}

function variation(props: Props, first: Node): VNode {
  const { game } = props;
  let interrupted = true;
  const parts = [first, ...continuation(game, first.id)].flatMap((node) => {
    const before = comment(node.before, `before ${node.id}`);
    const number = moveNumber(positionAt(game, node.parent), interrupted || before.length > 0);
    const others = node === first ? [] : childrenOf(game, node.parent).slice(1);
    const after = [
      ...comment(node.comment, `after ${node.id}`),
      ...others.map((other) => variation(props, other)),
    ];
    interrupted = after.length > 0;
    return [...before, moveButton(props, node, number), ...after];
  });
  return (
    <div key={`line ${first.id}`} class="variation">
      {parts}
    </div>
  );
}

/** In two columns, which comments and variations interrupt. */
function cells(props: Props): ComponentChild[] {
  const { game, whole, judgements = [] } = props;
  const all: ComponentChild[] = [];
  let rowIsOpen = false;
  const interrupt = (key: string, parts: VNode[]): void => {
    if (!whole || parts.length === 0) return;
    all.push(
      <div key={key} class="aside">
        {parts}
      </div>,
    );
    rowIsOpen = false;
  };
  const variations = (nodes: Node[]): VNode[] =>
    whole ? nodes.map((node) => variation(props, node)) : [];
  interrupt("start", comment(game.comment, ""));
  for (const [ply, node] of mainLine(game).entries()) {
    const { turn, number } = positionAt(game, node.parent);
    interrupt(`before ${node.id}`, comment(node.before, ""));
    if (!rowIsOpen)
      all.push(
        <span key={`number ${node.id}`} class="number">
          {number}
        </span>,
      );
    if (!rowIsOpen && turn === "black") all.push(<span key={`gap ${node.id}`}>…</span>);
    all.push(moveButton(props, node, "", judgements[ply]));
    rowIsOpen = turn === "white";
    const others = childrenOf(game, node.parent).slice(1);
    interrupt(`after ${node.id}`, [...comment(node.comment, ""), ...variations(others)]);
  }
  interrupt("end", variations(childrenOf(game, game.end)));
  return all;
}

export function MoveList(props: Props): VNode {
  const element = useRef<HTMLDivElement>(null);
  // Only when the cursor moves or the list appears, so that it stays where the user scrolls it.
  useLayoutEffect(() => {
    const list = element.current;
    if (!list) return;
    const follow = (): void => {
      const current = list.querySelector<HTMLElement>("[aria-current]");
      const top = (current?.offsetTop ?? 0) - list.scrollTop;
      if (top < 0 || top + (current?.offsetHeight ?? 0) > list.clientHeight)
        list.scrollTop += top - list.clientHeight / 3;
    };
    const observer = new ResizeObserver(follow);
    observer.observe(list);
    return () => observer.disconnect();
  }, [props.game.id, props.cursor]);
  return (
    <div
      ref={element}
      class="moves"
      dir="ltr"
      role="group"
      tabIndex={0}
      aria-label={t("game.moves")}
    >
      {cells(props)}
    </div>
  );
}
