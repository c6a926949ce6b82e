import { signal } from "@preact/signals";

import type { Color, Move } from "../api.ts";
import type { Placement } from "./placement.ts";

export interface Reach {
  men: Placement;
  /** Whose pieces may be picked up. */
  movable?: Color | "both";
  legal?: Move[];
  onTry?: (from: string, to: string) => unknown;
  /** The king was chosen and then its rook, which is castling or else a change of mind. */
  onDoubt?: (from: string, to: string) => unknown;
  /** A press that neither picks a piece up nor puts one down. */
  onPress?: (square: string) => unknown;
}

/** Whether the user means this move by going to that square. */
export function leadsTo(move: Move, square: string): boolean {
  // In Chess960 the king may have to take one step or none, so only its rook can stand for it.
  if (!move.castling) return move.to === square;
  const files = Math.abs(move.to.charCodeAt(0) - move.from.charCodeAt(0));
  return square === move.castling.rook || (square === move.to && files > 1);
}

/** What a mouse, a finger or a key does with the pieces. It knows no rules. */
export class Hand {
  readonly chosen = signal<string>();
  /** Where the chosen piece is held, in squares from the top left corner. */
  readonly heldAt = signal<[number, number]>();
  /** A piece that was dropped here need not slide. */
  droppedOn?: string;
  private grip?: { square: string; picked: boolean; earlier?: string };

  constructor(public reach: Reach) {}

  canPickUp(square: string): boolean {
    const { men, movable } = this.reach;
    return men.has(square) && (movable === "both" || men.get(square)?.color === movable);
  }

  canGoTo(square: string): boolean {
    const from = this.chosen.value;
    return this.reach.legal?.some((move) => move.from === from && leadsTo(move, square)) ?? false;
  }

  press(square: string): void {
    const picked = this.canPickUp(square) && !this.canGoTo(square);
    this.grip = { square, picked, earlier: this.chosen.value };
    this.droppedOn = undefined;
    if (picked) this.chosen.value = square;
  }

  drag(place: [number, number]): void {
    if (this.grip?.picked) this.heldAt.value = place;
  }

  release(square: string | undefined): void {
    const { grip } = this;
    const { men, onTry, onDoubt, onPress } = this.reach;
    if (!grip) return;
    this.empty();
    const { earlier, picked } = grip;
    if (!square) return;
    if (square !== grip.square) {
      this.droppedOn = square;
      if (picked) onTry?.(grip.square, square);
    } else if (!picked) {
      if (earlier) onTry?.(earlier, square);
      else onPress?.(square);
    } else if (square !== earlier) {
      this.chosen.value = square;
      if (earlier && men.get(earlier)?.piece === "king" && men.get(square)?.piece === "rook")
        onDoubt?.(earlier, square);
    }
  }

  empty(): void {
    this.grip = this.chosen.value = this.heldAt.value = undefined;
  }
}
