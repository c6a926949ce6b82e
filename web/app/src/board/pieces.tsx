import type { VNode } from "preact";

import type { Color, Piece } from "../api.ts";
import sprite from "./pieces.svg?raw";
import { spriteId } from "./placement.ts";

export const PIECE_SIZE = 45;

export function PieceSprite(): VNode {
  return (
    <div class="for-readers" aria-hidden="true" dangerouslySetInnerHTML={{ __html: sprite }} />
  );
}

export function PieceIcon(man: { color: Color; piece: Piece }): VNode {
  return (
    <svg class="piece-icon" viewBox={`0 0 ${PIECE_SIZE} ${PIECE_SIZE}`} aria-hidden="true">
      <use href={`#${spriteId(man)}`} />
    </svg>
  );
}
