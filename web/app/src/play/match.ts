import { api, ApiError, type Color, type Move, type Search, type SearchFields } from "../api.ts";
import { opponent } from "../board/pieces.ts";
import type { Line } from "../game/line.ts";
import { rememberForTab } from "../storage.ts";
import { Latest, pause } from "../tasks.ts";
import { Clocks } from "./clocks.ts";
import { LEVELS, lossFor, type MatchState, type Outcome, timeControl } from "./match_state.ts";

// A reply that comes at once is easy to miss.
const LEAST_THINKING_MS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 350;
const UNTIMED_MOVE_MS = 1500;
const FIRST_PLY_FOR_A_DRAW = 20;

export interface MatchWatcher {
  changed(): void;
  networkGone(): void;
}

/** A game against the engine: whose turn it is, the clocks, and the engine's moves. */
export class Match {
  readonly clocks?: Clocks;
  private readonly turns: Latest;

  constructor(
    readonly state: MatchState,
    public line: Line,
    private readonly watcher: MatchWatcher,
    private readonly signal: AbortSignal,
  ) {
    this.clocks = state.remaining && new Clocks(state.remaining);
    this.turns = new Latest(signal);
  }

  get outcome(): Outcome | undefined {
    const { ending, result } = this.line.game;
    return this.state.outcome ?? (ending ? { result, reason: ending } : undefined);
  }

  get isUsersTurn(): boolean {
    return !this.outcome && this.line.position.turn === this.state.side;
  }

  /** The ply before the user's last move. */
  get plyToTakeBack(): number | undefined {
    const { line, state } = this;
    const ply = line.played.findLastIndex((_, at) => line.positionAt(at).turn === state.side);
    return ply < 0 ? undefined : ply;
  }

  save(): void {
    this.clocks?.fallen();
    this.state.game = this.line.fields;
    rememberForTab("match", this.state);
  }

  async play(move: Move): Promise<void> {
    const mover = this.line.position.turn;
    if (this.checkClocks()) return;
    if (this.clocks?.isRunning(mover))
      this.clocks.add(mover, timeControl(this.state.settings)?.increment ?? 0);
    await this.goOn(this.line.after(move));
  }

  async takeBack(): Promise<void> {
    const ply = this.plyToTakeBack;
    if (ply === undefined) return;
    this.state.outcome = undefined;
    await this.goOn(this.line.upTo(ply));
  }

  async end(outcome: Outcome): Promise<void> {
    if (this.outcome) return;
    this.state.outcome = outcome;
    await this.goOn(this.line);
  }

  /** Ends the game if a flag has fallen, and says whether it did. */
  checkClocks(): boolean {
    const loser = this.clocks?.fallen();
    if (!loser) return false;
    void this.end(
      this.line.game.bare_king[opponent(loser)]
        ? { result: "1/2-1/2", reason: "time_bare_king" }
        : { result: lossFor(loser), reason: "time" },
    );
    return true;
  }

  /** The engine agrees once the opening is over, unless it is better. */
  async offerDraw(): Promise<boolean> {
    const line = this.line;
    if (line.played.length < FIRST_PLY_FOR_A_DRAW) return false;
    const [win, , loss] = (await this.search({ nodes: 5000, movetime: 500 })).wdl;
    const advantage = line.position.turn === this.state.side ? loss - win : win - loss;
    if (advantage > 0.1 || line !== this.line) return false;
    await this.end({ result: "1/2-1/2", reason: "agreement" });
    return true;
  }

  async hint(): Promise<Move | undefined> {
    const line = this.line;
    const { best } = await this.search({ movetime: 400 });
    return line === this.line ? line.legal.find((move) => move.uci === best) : undefined;
  }

  /** Shows the line at once, then lets the engine move if it is its turn. */
  async goOn(line: Line): Promise<void> {
    const signal = this.turns.next();
    this.adopt(line);
    if (!line.known) this.adopt(await line.complete(signal));
    if (this.outcome || this.isUsersTurn) return;
    const [{ best }] = await Promise.all([
      this.search(this.limitsFor(this.line.position.turn), signal),
      pause(this.clocks ? 0 : LEAST_THINKING_MS, signal),
    ]);
    const move = this.line.legal.find(({ uci }) => uci === best);
    if (move) await this.play(move);
  }

  private adopt(line: Line): void {
    this.line = line;
    // Each side's first move is free.
    this.clocks?.run(this.outcome || line.played.length < 2 ? undefined : line.position.turn);
    this.save();
    this.watcher.changed();
  }

  private limitsFor(color: Color): SearchFields {
    const { settings } = this.state;
    const time = this.clocks?.isRunning(color)
      ? { clock: this.clocks.left(color), increment: timeControl(settings)?.increment }
      : { movetime: UNTIMED_MOVE_MS };
    return { elo: LEVELS[settings.level], ...time };
  }

  private async search(limits: SearchFields, signal = this.signal): Promise<Search> {
    const { settings } = this.state;
    try {
      return await api.search(
        { ...this.line.fields, network: settings.network, ...limits },
        signal,
      );
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 404 && settings.network)) throw error;
      settings.network = undefined;
      this.watcher.networkGone();
      return this.search(limits, signal);
    }
  }
}
