import { batch, signal } from "@preact/signals";

import { api, type GameFields, type Move, type Position, type Refusal } from "../api.ts";
import { arrowFor } from "../board/arrows.tsx";
import { placementOf } from "../board/placement.ts";
import type { Turn } from "../game/move_entry.tsx";
import { explain, type Remark, remarkOf } from "../game/remark.ts";
import { standingOf } from "../game/standing.ts";
import { type Key, t } from "../language.ts";
import { pause, PREFERS_STILLNESS } from "../tasks.ts";
import type { Exercise, Step } from "./lessons.ts";
import { missOf } from "./misses.ts";
import { markSolved } from "./progress.ts";

const BEAT_MS = PREFERS_STILLNESS ? 50 : 600;

/** "waiting" while the board moves by itself; "missed" until the learner goes on. */
export type State = "waiting" | "open" | "missed" | "solved";

function prefixed(key: Key, tone: Remark["tone"], remark?: Remark): Remark {
  return { ...remark, tone, text: () => `${t(key)} ${remark?.text() ?? ""}`.trim() };
}

/** One exercise being worked through. */
export class ExerciseRun {
  readonly state = signal<State>("waiting");
  readonly played = signal<Move[]>([]);
  readonly remark = signal<Remark>();
  private readonly start = signal<Position>();
  private readonly done = signal(0);
  private readonly controller = new AbortController();

  constructor(readonly exercise: Exercise) {}

  get step(): Step | undefined {
    return this.exercise.steps[this.done.value];
  }

  get position(): Position {
    const untold = { fen: this.exercise.fen, turn: "white", number: 1, check: null } as const;
    return this.played.value.at(-1)?.after ?? this.start.value ?? untold;
  }

  get star(): string | undefined {
    const { step } = this;
    if (!step || this.state.value === "waiting" || "goal" in step) return undefined;
    return ("move" in step ? step.move : "attempt" in step ? step.attempt : undefined)?.slice(2, 4);
  }

  get turn(): Turn {
    const { step, position, fields } = this;
    const played = this.played.value;
    const isOpen = this.state.value === "open";
    const wantsMove = step && ("move" in step || "attempt" in step);
    // An explanation stays, whatever is touched.
    const object = (): void => {
      if (isOpen) this.remark.value ??= remarkOf("learn.use_buttons");
    };
    return {
      fields,
      position,
      object: isOpen && wantsMove ? undefined : object,
      isCurrent: () =>
        this.played.peek() === played && this.step === step && this.state.peek() === "open",
      take: (move) => this.take(move),
      say: (remark) => (this.remark.value = remark),
      refused: (refusal) => this.refused(refusal),
    };
  }

  private get fields(): GameFields {
    return { fen: this.exercise.fen, moves: this.played.value.map(({ uci }) => uci) };
  }

  async begin(signal: AbortSignal): Promise<void> {
    signal.addEventListener("abort", () => this.controller.abort());
    const { fen, before } = this.exercise;
    const { start, played } = await api.game({ fen, moves: before }, signal);
    this.start.value = start;
    for (const move of played) await this.playByItself(move);
    this.state.value = "open";
  }

  tryAgain(): void {
    batch(() => {
      this.played.value = this.played.value.slice(0, -1);
      this.remark.value = undefined;
      this.state.value = "open";
    });
  }

  async answer(allowed: boolean): Promise<void> {
    const { step } = this;
    if (!step || !("question" in step)) return;
    const verdict = await api.move(this.fields, step.question);
    if (step !== this.step) return;
    const why = verdict.legal ? remarkOf("learn.allowed") : explain(verdict);
    if (verdict.legal !== allowed)
      return void (this.remark.value = prefixed("learn.not_quite", "bad", why));
    if (verdict.legal) this.played.value = [...this.played.value, verdict.move];
    this.advance(why);
  }

  offerDraw(): void {
    this.advance(remarkOf("ending.agreement"));
  }

  async showAnswer(): Promise<void> {
    const { step } = this;
    const uci = step && "attempt" in step ? step.attempt : (await this.wanted())?.uci;
    if (uci && step === this.step && this.state.peek() === "open")
      this.remark.value = { text: () => "", arrows: [arrowFor(uci)] };
  }

  /** The step's own move, or one like it if the learner's earlier moves rule that out. */
  private async wanted(): Promise<Move | undefined> {
    const { step, position } = this;
    if (!step || !("move" in step)) return undefined;
    const own = this.played.value.at(-2);
    const uci = step.goal === "back" && own ? own.to + own.from : step.move;
    const kind = placementOf(position.fen).get(uci.slice(0, 2))?.piece;
    const { legal } = await standingOf(this.fields);
    return (
      legal.find((move) => move.uci === uci) ??
      legal.find((move) => move.piece === kind) ??
      legal[0]
    );
  }

  private async take(move: Move): Promise<void> {
    const { step } = this;
    const asked = this.wanted();
    batch(() => {
      this.state.value = "waiting";
      this.remark.value = undefined;
      this.played.value = [...this.played.value, move];
    });
    const [wanted, after] = await Promise.all([asked, standingOf(this.fields)]);
    if (!step || !("move" in step) || !wanted) return this.miss(remarkOf("miss.allowed", "bad"));
    const miss = missOf(step.goal, wanted, move, after);
    if (miss) return this.miss(miss);
    const reply = after.legal.find(({ uci }) => uci === step.reply);
    if (reply) await this.playByItself(reply);
    const { ending } = await standingOf(this.fields);
    this.advance(ending ? remarkOf(`ending.${ending}`) : undefined);
  }

  private refused(refusal: Refusal): void {
    const { step } = this;
    if (!step || !("attempt" in step) || step.reason !== refusal.reason) return;
    this.advance(explain(refusal));
  }

  private async playByItself(move: Move): Promise<void> {
    await pause(BEAT_MS, this.controller.signal);
    this.played.value = [...this.played.value, move];
  }

  private miss(remark: Remark): void {
    batch(() => {
      this.remark.value = remark;
      this.state.value = "missed";
    });
  }

  private advance(why?: Remark): void {
    batch(() => {
      const solved = ++this.done.value === this.exercise.steps.length;
      if (solved) markSolved(this.exercise);
      this.remark.value = prefixed(solved ? "learn.solved" : "learn.go_on", "good", why);
      this.state.value = solved ? "solved" : "open";
    });
  }
}
