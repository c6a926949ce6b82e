import { useSignal } from "@preact/signals";
import type { TargetedKeyboardEvent, TargetedPointerEvent, VNode } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";

import type { Color, Move } from "../api.ts";
import { t } from "../language.ts";
import { type Arrow, Arrows } from "./arrows.tsx";
import { EIGHT, placeOf, squareAt, squareUnder } from "./geometry.ts";
import { Hand, type Reach } from "./hand.ts";
import { Men } from "./men.tsx";
import { placementOf } from "./placement.ts";

const STEPS: Partial<Record<string, [number, number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export interface BoardProps extends Omit<Reach, "men"> {
  position: { fen: string; check?: string | null };
  bottom: Color;
  last?: Move;
  star?: string;
  arrows?: Arrow[];
  culprits?: string[];
}

type Pointing = TargetedPointerEvent<HTMLElement>;

function placeUnder({ clientX, clientY, currentTarget }: Pointing): [number, number] {
  const { x, y, width } = currentTarget.getBoundingClientRect();
  return [(8 * (clientX - x)) / width, (8 * (clientY - y)) / width];
}

function describe(square: string, props: BoardProps, hand: Hand): Record<string, string> {
  const { position, last, star, culprits } = props;
  const man = hand.reach.men.get(square);
  const reachable = hand.canGoTo(square);
  const marks = {
    last: square === last?.from || square === last?.to,
    check: square === position.check,
    movable: hand.canPickUp(square),
    chosen: square === hand.chosen.value,
    target: reachable && !man,
    capture: reachable && man,
    culprit: culprits?.includes(square),
    star: square === star,
  };
  const words = [
    square,
    man && t("board.piece", { color: t(`color.${man.color}`), piece: t(`piece.${man.piece}`) }),
    reachable && t("board.reachable"),
    marks.star && t("board.star"),
  ];
  return {
    "aria-label": words.filter(Boolean).join(", "),
    "aria-pressed": String(marks.chosen),
    "data-marks": Object.entries(marks)
      .flatMap(([mark, applies]) => (applies ? [mark] : []))
      .join(" "),
  };
}

/** Shows a position and reports what the user tries. */
export function Board(props: BoardProps): VNode {
  const { position, bottom, movable, arrows = [] } = props;
  const men = useMemo(() => placementOf(position.fen), [position.fen]);
  const [hand] = useState(() => new Hand({ men }));
  hand.reach = { ...props, men };
  useLayoutEffect(() => hand.empty(), [men, movable]);
  const focused = useSignal("e2");

  const press = (event: Pointing): void => {
    const square = squareUnder(placeUnder(event), bottom);
    if (!event.isPrimary) return;
    if (!square || event.button !== 0) return hand.empty();
    event.currentTarget.setPointerCapture(event.pointerId);
    hand.press(square);
  };
  const walk = (event: TargetedKeyboardEvent<HTMLElement>): void => {
    const step = STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    const [column, row] = placeOf(focused.value, bottom);
    const next = squareUnder([column + step[0], row + step[1]], bottom);
    event.currentTarget.querySelector<HTMLElement>(`[data-key=${next}]`)?.focus();
  };
  const cell = (column: number, row: number): VNode => {
    const square = squareAt(column, row, bottom);
    return (
      <div role="gridcell">
        <button
          type="button"
          class={(column + row) % 2 === 0 ? "light" : "dark"}
          tabIndex={square === focused.value ? 0 : -1}
          data-key={square}
          data-file={row === 7 ? square[0] : undefined}
          data-rank={column === 0 ? square[1] : undefined}
          {...describe(square, props, hand)}
          onFocus={() => (focused.value = square)}
          onClick={({ detail }) => {
            // That of a key or a screen reader. A pointer's has been dealt with.
            if (detail > 0) return;
            hand.press(square);
            hand.release(square);
          }}
        />
      </div>
    );
  };
  return (
    <div
      class="board"
      dir="ltr"
      onPointerDown={press}
      onPointerMove={(event) => event.isPrimary && hand.drag(placeUnder(event))}
      onPointerUp={(event) =>
        event.isPrimary && hand.release(squareUnder(placeUnder(event), bottom))
      }
      onPointerCancel={() => hand.empty()}
      // The focus stays where it is, so that the arrow keys go on stepping through the game.
      onMouseDown={(event) => event.preventDefault()}
      // Or the browser follows a tap with a click, on whatever the tap has brought up.
      onTouchEnd={(event) => event.cancelable && event.preventDefault()}
    >
      <div class="squares" role="grid" aria-label={t("board.name")} onKeyDown={walk}>
        {EIGHT.map((row) => (
          <div role="row">{EIGHT.map((column) => cell(column, row))}</div>
        ))}
      </div>
      <Men men={men} bottom={bottom} hand={hand} />
      <Arrows arrows={arrows} bottom={bottom} />
    </div>
  );
}
