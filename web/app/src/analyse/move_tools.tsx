import type { VNode } from "preact";

import { withWords, wordsOf } from "../game/comments.ts";
import { branchOf, promoted, withMainLineThrough, withNotes, without } from "../game/edits.ts";
import { type Game, nodeAt } from "../game/game.ts";
import { t } from "../language.ts";
import { Action } from "../ui/controls.tsx";
import { ask } from "../ui/dialog.tsx";
import { canUndo, edit, undo } from "./editing.ts";

const MOST_LETTERS = 10_000;

async function editComment(game: Game, at: number): Promise<void> {
  const { comment } = nodeAt(game, at) ?? game;
  let typed = wordsOf(comment);
  const words = await ask<string>("analyse.comment", (answer) => (
    <>
      <textarea
        rows={4}
        dir="auto"
        maxLength={MOST_LETTERS}
        aria-label={t("analyse.comment")}
        defaultValue={typed}
        onInput={({ currentTarget }) => (typed = currentTarget.value)}
      />
      <div class="actions">
        <Action label="app.cancel" act={answer} />
        <Action label="app.done" primary act={() => answer(typed)} />
      </div>
    </>
  ));
  if (words !== undefined)
    edit((now) => withNotes(now, at, { comment: withWords(comment, words) }));
}

/** What can be done with the move at the cursor. */
export function MoveTools({ game, cursor }: { game: Game; cursor: number }): VNode {
  const node = nodeAt(game, cursor);
  const branch = branchOf(game, cursor);
  return (
    <div class="actions minor tools" data-pane="moves">
      <Action
        label="analyse.promote"
        enabled={Boolean(branch)}
        act={() => edit((now) => promoted(now, cursor))}
      />
      <Action
        label="analyse.make_main"
        enabled={Boolean(branch)}
        act={() => edit((now) => withMainLineThrough(now, cursor))}
      />
      <Action
        label="analyse.delete"
        enabled={Boolean(node)}
        act={() => edit((now) => without(now, cursor), node?.parent)}
      />
      <Action label="analyse.comment" act={() => editComment(game, cursor)} />
      <Action label="analyse.undo" enabled={canUndo()} act={undo} />
    </div>
  );
}
