import type { VNode } from "preact";

import { PieceIcon } from "../board/pieces.tsx";
import { lookUp, t } from "../language.ts";
import { route } from "../route.ts";
import { Action, Ltr } from "../ui/controls.tsx";
import { confirm } from "../ui/dialog.tsx";
import { FIRST_GAME, LessonView } from "./lesson_view.tsx";
import { type Lesson, LESSONS } from "./lessons.ts";
import { hasBegun, resetProgress, solvedIn } from "./progress.ts";

function lessonCard(lesson: Lesson, index: number): VNode {
  const solved = solvedIn(lesson);
  const total = lesson.exercises.length;
  return (
    <li>
      <a href={`#/learn/${lesson.id}`} class={solved === total ? "lesson done" : "lesson"}>
        <PieceIcon color="white" piece={lesson.icon} />
        <strong>{`${index + 1}. ${lookUp(`lesson.${lesson.id}`)}`}</strong>
        <span class="count">
          {solved === total && "✓ "}
          <Ltr>{`${solved}/${total}`}</Ltr>
        </span>
      </a>
    </li>
  );
}

function Course(): VNode {
  const next = LESSONS.find((lesson) => solvedIn(lesson) < lesson.exercises.length);
  const reset = async (): Promise<void> => {
    if (await confirm("learn.reset_question", "learn.reset")) resetProgress();
  };
  return (
    <main class="course">
      <h1>{t("learn.title")}</h1>
      <p>{t("learn.introduction")}</p>
      <a class="button primary" href={next ? `#/learn/${next.id}` : FIRST_GAME}>
        {t(next ? (hasBegun() ? "learn.continue" : "learn.begin") : "learn.first_game")}
      </a>
      <ol>{LESSONS.map(lessonCard)}</ol>
      {hasBegun() && <Action label="learn.reset" act={reset} />}
    </main>
  );
}

export function LearnPage(): VNode {
  const [id, number] = route.value.details;
  const lesson = LESSONS.find((each) => each.id === id);
  return lesson ? (
    <LessonView key={route.value} lesson={lesson} number={Number(number)} />
  ) : (
    <Course />
  );
}
