// Turns what is tried on the board, or typed, into a legal move or the reason why it is none.
import { useSignal } from "@preact/signals";
import type { VNode } from "preact";

import { api, type GameFields, type Move, type Position, type Refusal } from "../api.ts";
import { Board, type BoardProps } from "../board/board.tsx";
import { leadsTo } from "../board/hand.ts";
import { placementOf } from "../board/placement.ts";
import { askPromotion } from "../board/promotion.tsx";
import { t } from "../language.ts";
import { explain, type Remark, remarkOf } from "./remark.ts";
import { standingOf, useStanding } from "./standing.ts";

/** A position, and what becomes of a move in it. */
export interface Turn {
  fields: GameFields;
  position: Position;
  /** Called in place of a move, if the user may not make one now. */
  object?: () => void;
  /** The game may go on while a dialog is open or the server answers. */
  isCurrent: () => boolean;
  take: (move: Move) => unknown;
  say: (remark: Remark) => void;
  refused?: (refusal: Refusal) => void;
}

/** Says whether the move was made. */
async function tryText(turn: Turn, text: string, onlyCastling = false): Promise<boolean> {
  const verdict = await api.move(turn.fields, text);
  if (!turn.isCurrent()) return false;
  if (verdict.legal) {
    turn.take(verdict.move);
  } else if (!onlyCastling || verdict.reason.startsWith("castling")) {
    turn.say(explain(verdict));
    turn.refused?.(verdict);
  }
  return verdict.legal;
}

async function trySquares(turn: Turn, from: string, to: string): Promise<unknown> {
  const { legal } = await standingOf(turn.fields);
  const moves = legal.filter((move) => move.from === from && leadsTo(move, to));
  if (moves.length === 0) return tryText(turn, from + to);
  const promotion = moves[0]?.promotion ? await askPromotion(turn.position.turn) : null;
  const move = moves.find((each) => each.promotion === promotion);
  return move && turn.isCurrent() && turn.take(move);
}

type Shown = Pick<BoardProps, "bottom" | "last" | "star" | "arrows" | "culprits">;

export function TurnBoard({ turn, ...shown }: Shown & { turn: Turn }): VNode {
  const { position, object } = turn;
  const standing = useStanding(turn.fields);
  const wrongPiece = object ?? (() => turn.say(remarkOf("illegal.opponents_piece", "bad")));
  return (
    <Board
      {...shown}
      position={position}
      movable={object ? undefined : position.turn}
      legal={standing?.legal}
      onTry={(from, to) => trySquares(turn, from, to)}
      onDoubt={(from, to) => tryText(turn, from + to, true)}
      onPress={(square) => placementOf(position.fen).has(square) && wrongPiece()}
    />
  );
}

export function MoveEntry({ turn }: { turn: Turn }): VNode {
  const text = useSignal("");
  const submit = async (form: HTMLFormElement): Promise<void> => {
    const typed = text.value;
    form.querySelector("input")?.select();
    if (!typed.trim()) return;
    if (turn.object) turn.object();
    else if ((await tryText(turn, typed)) && text.value === typed) text.value = "";
  };
  return (
    <form
      class="move-entry"
      onSubmit={(event) => {
        event.preventDefault();
        void submit(event.currentTarget);
      }}
    >
      <label>
        <span>{t("game.type_move")}</span>
        <input
          name="move"
          dir="ltr"
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          maxLength={12}
          placeholder="e4, Nf3, O-O"
          value={text.value}
          onInput={(event) => (text.value = event.currentTarget.value)}
        />
      </label>
      <button>{t("game.make_move")}</button>
    </form>
  );
}
