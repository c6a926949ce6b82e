import { signal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import { type Key, t } from "../language.ts";
import { Action } from "./controls.tsx";

export type Answer<T> = (answer?: T) => void;

interface Question {
  title: Key;
  content: () => ComponentChildren;
  cancel: () => void;
}

const open = signal<Question[]>([]);

addEventListener("hashchange", () => open.value.forEach(({ cancel }) => cancel()));

/** Shows a modal dialog. Nothing if the user backs out. */
export function ask<T>(
  title: Key,
  content: (answer: Answer<T>) => ComponentChildren,
): Promise<T | undefined> {
  return new Promise((resolve) => {
    const answer: Answer<T> = (value) => {
      open.value = open.value.filter((each) => each !== question);
      resolve(value);
    };
    const question = { title, content: () => content(answer), cancel: () => answer() };
    open.value = [...open.value, question];
  });
}

export async function confirm(title: Key, yes: Key, detail?: Key): Promise<boolean> {
  const answer = await ask<true>(title, (answer) => (
    <>
      {detail && <p>{t(detail)}</p>}
      <div class="actions">
        <Action label="app.cancel" act={answer} />
        <Action label={yes} primary act={() => answer(true)} />
      </div>
    </>
  ));
  return answer ?? false;
}

function Dialog({ question }: { question: Question }): VNode {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    // Closing it gives the focus back.
    return () => dialog?.close();
  }, []);
  return (
    <dialog ref={element} aria-label={t(question.title)} onClose={question.cancel}>
      <h2>{t(question.title)}</h2>
      {question.content()}
    </dialog>
  );
}

export function Dialogs(): VNode {
  return (
    <>
      {open.value.map((question) => (
        <Dialog key={question} question={question} />
      ))}
    </>
  );
}
