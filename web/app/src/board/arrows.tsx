import type { VNode } from "preact";

import type { Color } from "../api.ts";
import { placeOf } from "./geometry.ts";

export interface Arrow {
  from: string;
  to: string;
  kind: "hint" | "threat" | "visits" | "prior";
  /** From 0 to 1. */
  weight?: number;
}

// A move's prior and its visits lie side by side, in squares from the line's middle.
const SIDEWAYS = { hint: 0, threat: 0, visits: -0.11, prior: 0.11 };

export function arrowFor(uci: string, kind: Arrow["kind"] = "hint"): Arrow {
  return { from: uci.slice(0, 2), to: uci.slice(2, 4), kind };
}

function draw({ from, to, kind, weight = 0.7 }: Arrow, bottom: Color): VNode {
  const [x, y] = placeOf(from, bottom);
  const [endX, endY] = placeOf(to, bottom);
  const length = Math.hypot(endX - x, endY - y) - 0.1;
  const angle = (Math.atan2(endY - y, endX - x) * 180) / Math.PI;
  const shaft = 0.02 + 0.08 * Math.sqrt(weight);
  const head = 0.06 + 1.7 * shaft;
  const neck = length - 1.5 * head;
  return (
    <path
      class={`arrow ${kind}`}
      data-move={from + to}
      d={`M0.2 ${-shaft}H${neck}V${-head}L${length} 0L${neck} ${head}V${shaft}H0.2Z`}
      transform={`translate(${x + 0.5} ${y + 0.5}) rotate(${angle}) translate(0 ${SIDEWAYS[kind]})`}
    />
  );
}

export function Arrows({ arrows, bottom }: { arrows: Arrow[]; bottom: Color }): VNode {
  return (
    <svg class="arrows" viewBox="0 0 8 8" aria-hidden="true">
      {arrows.map((arrow) => draw(arrow, bottom))}
    </svg>
  );
}
