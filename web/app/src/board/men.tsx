import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import type { Color } from "../api.ts";
import { PREFERS_STILLNESS } from "../tasks.ts";
import { placeOf } from "./geometry.ts";
import type { Hand } from "./hand.ts";
import { PIECE_SIZE } from "./pieces.tsx";
import { type Placement, spriteId } from "./placement.ts";

const SLIDE_MS = 180;

function changed(men: Placement, others: Placement): [square: string, id: string][] {
  const ids = (each: Placement): [string, string][] =>
    [...each].map(([square, man]) => [square, spriteId(man)]);
  const same = new Map(ids(others));
  return ids(men).filter(([square, id]) => same.get(square) !== id);
}

const shift = ([x, y]: [number, number]): string => `translate(${x}px, ${y}px)`;

/** The pieces, each of which slides in from where its like has left. */
export function Men({ men, bottom, hand }: { men: Placement; bottom: Color; hand: Hand }): VNode {
  const layer = useRef<SVGSVGElement>(null);
  const before = useRef(men);
  useLayoutEffect(() => {
    const left = changed(before.current, men);
    for (const [square, id] of PREFERS_STILLNESS ? [] : changed(men, before.current)) {
      const origin = left.find(([, each]) => each === id)?.[0];
      if (!origin || square === hand.droppedOn) continue;
      const transform = [origin, square].map((each) => shift(placeOf(each, bottom)));
      const element = layer.current?.querySelector(`[data-square=${square}]`);
      element?.animate({ transform }, { duration: SLIDE_MS, easing: "ease-out" });
    }
    before.current = men;
    hand.droppedOn = undefined;
  }, [men]);

  const heldAt = hand.heldAt.value;
  const held = heldAt && hand.chosen.value;
  const heldLast = [...men].sort(([a], [b]) => Number(a === held) - Number(b === held));
  return (
    <svg ref={layer} class="men" viewBox="0 0 8 8" aria-hidden="true">
      {heldLast.map(([square, man]) => (
        <g
          key={square}
          data-square={square}
          data-piece={spriteId(man)}
          style={{
            transform: shift(
              heldAt && square === held
                ? [heldAt[0] - 0.5, heldAt[1] - 0.5]
                : placeOf(square, bottom),
            ),
          }}
        >
          <use href={`#${spriteId(man)}`} transform={`scale(${1 / PIECE_SIZE})`} />
        </g>
      ))}
    </svg>
  );
}
