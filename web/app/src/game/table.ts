import { batch, signal } from "@preact/signals";

import type { Color } from "../api.ts";
import { opponent } from "../board/placement.ts";
import { ApiError } from "../connection.ts";
import { recallForTab, rememberForTab } from "../storage.ts";
import { confirm } from "../ui/dialog.tsx";
import { type Game, nodeAt, START } from "./game.ts";
import { storageRefused, storedGame, storeGame } from "./library.ts";
import { gameOf, type GameRecord, newId, numbering, recordOf } from "./record.ts";
import { type Remark, remarkOf } from "./remark.ts";

interface View {
  bottom?: Color;
  /** A node, as the game's record numbers it. By default the last move. */
  cursor?: number;
}

/** The version of each game that this tab has, by the time of its change. */
const versions = new Map<string, number>();

function newest(record: GameRecord): GameRecord {
  const stored = storedGame(record.id);
  return stored && stored.changed >= record.changed ? stored : record;
}

function wasChangedElsewhere(id: string): boolean {
  return (storedGame(id)?.changed ?? 0) > (versions.get(id) ?? Infinity);
}

/** A page's game, and how it is being looked at. Every change is stored at once. */
export class Table {
  /** Absent until it is restored. */
  readonly game = signal<Game>();
  readonly cursor = signal(START);
  readonly bottom = signal<Color>("white");
  /** It goes when the game or the cursor changes, and so with its cause. */
  readonly remark = signal<Remark>();
  private openings = 0;

  constructor(private readonly name: string) {}

  /** Without asking the server. */
  get record(): GameRecord | undefined {
    const game = this.game.peek();
    if (game) return recordOf(game, versions.get(game.id));
    const held = recallForTab<GameRecord>(`${this.name}.game`);
    return held && newest(held);
  }

  /** Whether another tab has gone on with this game. */
  get isBehind(): boolean {
    const game = this.game.peek();
    return game !== undefined && wasChangedElsewhere(game.id);
  }

  async restore(otherwise: () => [GameRecord, View?]): Promise<void> {
    if (this.openings > 0) return;
    const { record } = this;
    try {
      if (record) return await this.open(record, recallForTab<View>(`${this.name}.view`));
      await this.open(...otherwise());
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      await this.open(...otherwise());
      this.remark.value = remarkOf("pgn.unreadable", "bad", { why: error.message });
    }
  }

  async open(wanted: GameRecord, { bottom = "white", cursor }: View = {}): Promise<void> {
    const opening = ++this.openings;
    const record = newest(wanted);
    const inHand = (): Game | undefined =>
      (versions.get(record.id) ?? 0) >= record.changed
        ? TABLES.map((table) => table.game.peek()).find((game) => game?.id === record.id)
        : undefined;
    const told = inHand() ?? (await gameOf(record));
    if (opening !== this.openings || !(await this.mayBeLost(record.id))) return;
    const game = inHand() ?? told;
    batch(() => {
      if (!inHand()) {
        versions.set(game.id, record.changed);
        for (const table of this.sharers(game.id)) table.show(game, game.end);
      }
      this.bottom.value = bottom;
      this.show(game, numbering(game)[cursor ?? -1] ?? game.end);
    });
  }

  /** Gives the game as it is stored. */
  update(edited: Game, cursor = this.cursor.peek()): Game {
    // Two tabs have gone different ways with it, and both are kept.
    const game = wasChangedElsewhere(edited.id) ? { ...edited, id: newId() } : edited;
    versions.set(game.id, Math.max(Date.now(), (versions.get(game.id) ?? 0) + 1));
    storeGame(recordOf(game, versions.get(game.id)));
    batch(() => {
      for (const table of this.sharers(edited.id)) table.show(game, table.cursor.peek());
      this.show(game, cursor);
    });
    return game;
  }

  /** The running clock, which is no new version of the game. */
  noteSpent(spent: number): void {
    const before = this.game.peek();
    if (!before) return;
    const game = { ...before, spent };
    for (const table of [this, ...this.sharers(game.id)]) table.game.value = game;
    const record = recordOf(game, versions.get(game.id));
    if (storedGame(game.id)?.changed === record.changed) storeGame(record);
    rememberForTab(`${this.name}.game`, record);
  }

  go(cursor: number): void {
    if (cursor === this.cursor.peek()) return;
    batch(() => {
      this.cursor.value = cursor;
      this.remark.value = undefined;
    });
    this.storeView();
  }

  flip(): void {
    this.bottom.value = opponent(this.bottom.value);
    this.storeView();
  }

  private sharers(id: string): Table[] {
    return TABLES.filter((table) => table !== this && table.game.peek()?.id === id);
  }

  private async mayBeLost(next: string): Promise<boolean> {
    const game = this.game.peek();
    if (!game || game.id === next || this === watching || !storageRefused.peek()) return true;
    if (game.nodes.length === 0 || storeGame(recordOf(game, versions.get(game.id)))) return true;
    return confirm("games.lose_question", "games.replace", "app.no_storage");
  }

  private show(game: Game, cursor: number): void {
    this.game.value = game;
    this.cursor.value = cursor === START || nodeAt(game, cursor) ? cursor : game.end;
    this.remark.value = undefined;
    rememberForTab(`${this.name}.game`, this.record);
    this.storeView();
  }

  private storeView(): void {
    const game = this.game.peek();
    const at = this.cursor.peek();
    // Left out at the end, since another page or tab may add moves.
    const cursor = !game || at === game.end ? undefined : numbering(game).indexOf(at);
    rememberForTab(`${this.name}.view`, { bottom: this.bottom.peek(), cursor } satisfies View);
  }
}

export const playing = new Table("play");
export const analysing = new Table("analyse");
export const watching = new Table("watch");
const TABLES = [playing, analysing, watching];
