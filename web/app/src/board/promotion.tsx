import type { Color, Piece } from "../api.ts";
import { t } from "../language.ts";
import { Action } from "../ui/controls.tsx";
import { ask } from "../ui/dialog.tsx";
import { PieceIcon } from "./pieces.tsx";

const CHOICES = ["queen", "rook", "bishop", "knight"] as const;

/** Nothing if the user thinks better of the move. */
export function askPromotion(color: Color): Promise<Piece | undefined> {
  return ask<Piece>("board.promote", (answer) => (
    <>
      <div class="promotion">
        {CHOICES.map((piece) => (
          <button type="button" onClick={() => answer(piece)}>
            <PieceIcon color={color} piece={piece} />
            {t(`piece.${piece}`)}
          </button>
        ))}
      </div>
      <Action label="app.cancel" act={answer} />
    </>
  ));
}
