import { useSignal } from "@preact/signals";
import type { VNode } from "preact";

import { arrowFor } from "../board/arrows.tsx";
import { PieceIcon } from "../board/pieces.tsx";
import { MoveEntry, TurnBoard } from "../game/move_entry.tsx";
import { lookUp, t } from "../language.ts";
import { useTask } from "../tasks.ts";
import { Action, Notice } from "../ui/controls.tsx";
import { ExerciseRun } from "./exercise_run.ts";
import { type Exercise, type Lesson, LESSONS } from "./lessons.ts";
import { isSolved } from "./progress.ts";

export const FIRST_GAME = "#/play?first";

interface Props {
  lesson: Lesson;
  run: ExerciseRun;
  begin: (exercise: Exercise) => void;
}

/** The first is always the same element, so that the focus passes from one to the next. */
function Choices({ lesson, run, begin }: Props): VNode {
  const { step } = run;
  const state = run.state.value;
  const next = lesson.exercises[lesson.exercises.indexOf(run.exercise) + 1];
  const nextLesson = LESSONS[LESSONS.indexOf(lesson) + 1];
  const isQuestion = step && "question" in step;
  const first = (): Parameters<typeof Action>[0] => {
    if (state === "missed") return { label: "app.retry", act: () => run.tryAgain() };
    if (isQuestion) return { label: "learn.yes", act: () => run.answer(true) };
    if (step && "offerDraw" in step)
      return { label: "play.offer_draw", act: () => run.offerDraw() };
    if (step) return { label: "learn.show_me", act: () => run.showAnswer() };
    if (next) return { label: "learn.next", act: () => begin(next) };
    if (nextLesson)
      return {
        label: "learn.next_lesson",
        act: () => (location.hash = `#/learn/${nextLesson.id}`),
      };
    return { label: "learn.first_game", act: () => (location.hash = FIRST_GAME) };
  };
  const enabled = state !== "waiting";
  return (
    <div class="actions">
      <Action {...first()} enabled={enabled} primary={state === "missed" || state === "solved"} />
      {isQuestion && <Action label="learn.no" enabled={enabled} act={() => run.answer(false)} />}
    </div>
  );
}

function Numbers({ lesson, run, begin, showRule }: Props & { showRule: () => void }): VNode {
  return (
    <div class="exercise-numbers">
      <Action label="learn.rule" act={showRule} />
      {lesson.exercises.map((each, at) => (
        <button
          type="button"
          class={isSolved(each) ? "done" : undefined}
          aria-label={t(isSolved(each) ? "learn.solved_exercise" : "learn.exercise", {
            number: at + 1,
          })}
          aria-current={each === run.exercise ? "step" : undefined}
          onClick={() => begin(each)}
        >
          {at + 1}
        </button>
      ))}
    </div>
  );
}

/** `number` is that of the exercise which the address names. */
export function LessonView({ lesson, number }: { lesson: Lesson; number: number }): VNode {
  const { exercises } = lesson;
  const named = exercises[number - 1];
  const current = useSignal(
    new ExerciseRun(named ?? exercises.find((each) => !isSolved(each)) ?? exercises[0]),
  );
  // A small screen shows the rule first, in place of the exercise.
  const reading = useSignal(!named);
  const run = current.value;
  useTask((signal) => run.begin(signal), [run]);
  const remember = (exercise: Exercise): void =>
    history.replaceState(null, "", `#/learn/${lesson.id}/${exercises.indexOf(exercise) + 1}`);
  useTask(() => run.state.value === "solved" && remember(run.exercise), [run.state.value]);
  const begin = (exercise: Exercise): void => {
    remember(exercise);
    current.value = new ExerciseRun(exercise);
    reading.value = false;
  };
  const { step, turn } = run;
  const [state, remark] = [run.state.value, run.remark.value];
  const question = step && "question" in step && state === "open" ? [arrowFor(step.question)] : [];
  return (
    <main class={reading.value ? "table learn reading" : "table learn"}>
      <div class="rule">
        <a href="#/learn">{t("learn.all_lessons")}</a>
        <h1>
          <PieceIcon color="white" piece={lesson.icon} />
          {lookUp(`lesson.${lesson.id}`)}
        </h1>
        <p>{lookUp(`lesson.${lesson.id}.rule`)}</p>
        <Action label="learn.to_exercises" primary act={() => begin(run.exercise)} />
      </div>
      <p class="task" aria-live="polite" data-state={state}>
        {lookUp(`exercise.${run.exercise.id}`)}
      </p>
      <TurnBoard
        turn={turn}
        bottom="white"
        last={run.played.value.at(-1)}
        star={run.star}
        arrows={remark?.arrows ?? question}
        culprits={remark?.culprits}
      />
      <div class="panel">
        <Notice text={remark?.text()} tone={remark?.tone} />
        <Choices lesson={lesson} run={run} begin={begin} />
        <Numbers lesson={lesson} run={run} begin={begin} showRule={() => (reading.value = true)} />
        <MoveEntry turn={turn} />
      </div>
    </main>
  );
}
