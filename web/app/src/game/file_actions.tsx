import type { VNode } from "preact";

import { matchOf } from "../play/match.ts";
import { Action } from "../ui/controls.tsx";
import { chooseGame } from "./games_dialog.tsx";
import { loadGame } from "./load_dialog.tsx";
import { savePgn } from "./pgn_files.ts";
import type { GameRecord } from "./record.ts";
import type { Table } from "./table.ts";

export async function openOn(table: Table, record: GameRecord | undefined): Promise<void> {
  if (record) await table.open(record, { bottom: matchOf(record)?.side });
}

export function FileActions({ table }: { table: Table }): VNode {
  return (
    <>
      <Action label="games.title" act={async () => openOn(table, await chooseGame())} />
      <Action label="pgn.load" act={async () => openOn(table, await loadGame())} />
      <Action label="pgn.save" act={() => table.record && savePgn([table.record])} />
    </>
  );
}
