import { useSignal } from "@preact/signals";
import type { VNode } from "preact";

import { t } from "../language.ts";
import { useTask } from "../tasks.ts";
import { Action, Notice } from "../ui/controls.tsx";
import { type Answer, ask, confirm } from "../ui/dialog.tsx";
import { deleteGame, storageRefused, storedGames } from "./library.ts";
import { keepOpen, openFile, restoreOpenFile, savePgn, storeOpenFile } from "./pgn_files.ts";
import type { GameRecord } from "./record.ts";
import { analysing, playing } from "./table.ts";
import { lengthOf, listed, occasionOf, titleOf } from "./titles.ts";

const PAGE = 100;

interface ListProps {
  games: GameRecord[];
  filter: string;
  answer: Answer<GameRecord>;
  /** For the user's own games. Those of a file are numbered instead. */
  remove?: (record: GameRecord) => unknown;
}

function GameList({ games, filter, answer, remove }: ListProps): VNode {
  const shown = useSignal(PAGE);
  const inUse = [playing.record?.id, analysing.record?.id];
  const words = filter.toLowerCase().split(" ");
  const found = [...games.entries()].filter(([, game]) => {
    const text = filter && [game.result, ...Object.values(game.tags ?? {})].join().toLowerCase();
    return words.every((word) => text.includes(word));
  });
  const row = ([at, game]: [number, GameRecord]): VNode => {
    const details = [
      ...occasionOf(remove ? { tags: { ...game.tags, Date: undefined } } : game),
      ...(remove ? [new Date(game.changed).toLocaleString("sv")] : []),
      lengthOf(game),
    ];
    return (
      <li key={game.id}>
        <button type="button" data-game={game.id} onClick={() => answer(game)}>
          <strong>{(remove ? "" : `${at + 1}. `) + titleOf(game)}</strong>
          <small>{listed(details)}</small>
        </button>
        {remove && (
          <Action label="games.delete" enabled={!inUse.includes(game.id)} act={() => remove(game)}>
            ×
          </Action>
        )}
      </li>
    );
  };
  return (
    <>
      <ul class="game-list">{found.slice(0, shown.value).map(row)}</ul>
      {found.length === 0 && <p class="faint">{t("games.none")}</p>}
      {found.length > shown.value && (
        <Action label="games.more" act={() => (shown.value += PAGE)} />
      )}
    </>
  );
}

function Games({ answer }: { answer: Answer<GameRecord> }): VNode {
  const own = useSignal(storedGames());
  const filter = useSignal("");
  const file = openFile.value;
  useTask(restoreOpenFile, []);
  const change = (act: () => void): void => {
    act();
    own.value = storedGames();
  };
  const remove = async ({ id }: GameRecord): Promise<void> => {
    if (await confirm("games.delete_question", "games.delete")) change(() => deleteGame(id));
  };
  const skipped = file?.skipped ?? [];
  return (
    <>
      <div class="games" tabIndex={-1} autofocus>
        <input
          type="search"
          aria-label={t("games.filter")}
          placeholder={t("games.filter")}
          onInput={({ currentTarget }) => (filter.value = currentTarget.value)}
        />
        {file && (
          <section class="from-file">
            <div class="heading">
              <h3 dir="auto">{file.name}</h3>
              <Action label="games.keep_all" act={() => change(storeOpenFile)} />
              <Action label="games.close_file" act={() => change(() => keepOpen(undefined))} />
            </div>
            {storageRefused.value && <Notice tone="bad" text={t("app.no_storage")} />}
            {skipped.length > 0 && (
              <Notice
                tone="bad"
                text={[t("pgn.skipped", { count: skipped.length }), ...skipped.slice(0, 3)].join(
                  "\n",
                )}
              />
            )}
            <GameList games={file.games} filter={filter.value} answer={answer} />
          </section>
        )}
        <section class="own-games">
          <div class="heading">
            <h3>{t("games.own")}</h3>
            <Action
              label="games.save_all"
              enabled={own.value.length > 0}
              act={() => savePgn(own.value)}
            />
          </div>
          <GameList games={own.value} filter={filter.value} answer={answer} remove={remove} />
        </section>
      </div>
      <Action label="app.close" act={answer} />
    </>
  );
}

/** From the open file, or the user's past games. */
export function chooseGame(): Promise<GameRecord | undefined> {
  return ask<GameRecord>("games.title", (answer) => <Games answer={answer} />);
}
