import { useSignal } from "@preact/signals";
import type { VNode } from "preact";

import { ApiError } from "../connection.ts";
import { t } from "../language.ts";
import { Action, Field, Notice } from "../ui/controls.tsx";
import { type Answer, ask } from "../ui/dialog.tsx";
import { chooseGame } from "./games_dialog.tsx";
import { storeGame } from "./library.ts";
import { type GameFile, keepOpen, openFile, readGames } from "./pgn_files.ts";
import type { GameRecord } from "./record.ts";

function LoadForm({ answer }: { answer: Answer<GameFile> }): VNode {
  const chosen = useSignal<File>();
  const pasted = useSignal("");
  const fault = useSignal("");
  const read = async (file?: File): Promise<void> => {
    fault.value = "";
    try {
      const found = await readGames(
        file ?? new Blob([pasted.value]),
        file?.name ?? t("pgn.pasted"),
      );
      if (found.games.length > 0) answer(found);
      else fault.value = [t("pgn.empty"), ...found.skipped.slice(0, 3)].join("\n");
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      fault.value = t("pgn.unreadable", { why: error.message });
    }
  };
  const isPasted = pasted.value.trim() !== "";
  return (
    <>
      <Field label={t("pgn.file")}>
        <input
          type="file"
          accept=".pgn,.txt,.fen,.epd,.gz,.zst,.xz,.bz2"
          onChange={({ currentTarget }) => {
            chosen.value = currentTarget.files?.[0];
            if (chosen.value) void read(chosen.value);
          }}
        />
      </Field>
      <Field label={t("pgn.paste")}>
        <textarea
          rows={4}
          dir="ltr"
          spellcheck={false}
          onInput={({ currentTarget }) => (pasted.value = currentTarget.value)}
        />
      </Field>
      <Notice text={fault.value} tone="bad" />
      <p class="faint">
        {t("games.stays")} {openFile.value && t("games.one_file")}
      </p>
      <div class="actions">
        <Action label="app.cancel" act={answer} />
        <Action
          label="pgn.open"
          primary
          enabled={isPasted || Boolean(chosen.value)}
          act={() => read(isPasted ? undefined : chosen.value)}
        />
      </div>
    </>
  );
}

/** Asks for a file or pasted text, and for a choice if it holds several games. */
export async function loadGame(): Promise<GameRecord | undefined> {
  const file = await ask<GameFile>("pgn.load", (answer) => <LoadForm answer={answer} />);
  const [first] = file?.games ?? [];
  if (!file || !first) return undefined;
  if (file.games.length + file.skipped.length > 1) {
    keepOpen(file);
    return chooseGame();
  }
  const record = { ...first, changed: Date.now() };
  storeGame(record);
  return record;
}
