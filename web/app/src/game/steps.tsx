import type { ComponentChildren, VNode } from "preact";

import type { Key } from "../language.ts";
import { useTask } from "../tasks.ts";
import { Action } from "../ui/controls.tsx";
import { childrenOf, continuation, type Game, isOnMainLine, nodeAt, START } from "./game.ts";
import type { Table } from "./table.ts";

type Step = (game: Game, at: number, variations: boolean) => number | undefined;

const sibling =
  (offset: number): Step =>
  (game, at, variations) => {
    const node = nodeAt(game, at);
    const all = node && variations ? childrenOf(game, node.parent) : [];
    return node && all[all.indexOf(node) + offset]?.id;
  };

const STEPS: [key: string, step: Step, sign?: string, label?: Key][] = [
  ["Home", () => START, "«", "game.first"],
  ["ArrowLeft", (game, at) => nodeAt(game, at)?.parent, "‹", "game.back"],
  [
    "ArrowRight",
    (game, at, variations) => (at !== game.end || variations ? childrenOf(game, at)[0]?.id : at),
    "›",
    "game.forward",
  ],
  [
    "End",
    (game, at) => (isOnMainLine(game, at) ? game.end : continuation(game, at).at(-1)?.id),
    "»",
    "game.last",
  ],
  ["ArrowUp", sibling(-1)],
  ["ArrowDown", sibling(1)],
];

interface Props {
  table: Table;
  variations?: boolean;
  stepped?: () => void;
  children?: ComponentChildren;
}

/** Buttons and keys to step through a game. */
export function Steps({ table, variations = false, stepped, children }: Props): VNode {
  const take = (step: Step): boolean => {
    const game = table.game.peek();
    const target = game && step(game, table.cursor.peek(), variations);
    if (target === undefined) return false;
    table.go(target);
    stepped?.();
    return true;
  };
  const onKey = (event: KeyboardEvent): void => {
    const step = STEPS.find(([key]) => key === event.key)?.[1];
    const typing = (event.target as Element).closest("input, select, textarea, dialog");
    if (step && !typing && !event.defaultPrevented && !event.altKey && take(step))
      event.preventDefault();
  };
  useTask((signal) => addEventListener("keydown", onKey, { signal }), []);
  return (
    <div class="steps" dir="ltr">
      <Action label="game.flip" act={() => table.flip()}>
        ⇅
      </Action>
      {STEPS.map(
        ([, step, sign, label]) =>
          label && (
            <Action label={label} act={() => take(step)}>
              {sign}
            </Action>
          ),
      )}
      {children}
    </div>
  );
}
