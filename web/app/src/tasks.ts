import { useLayoutEffect } from "preact/hooks";

/** Rejects when the signal is aborted, which ends whatever awaits it. */
export function pause(milliseconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const stop = (): void => reject(signal?.reason as Error);
    signal?.addEventListener("abort", stop, { once: true });
    setTimeout(() => {
      signal?.removeEventListener("abort", stop);
      resolve();
    }, milliseconds);
  });
}

/** A tab in the background should cost the server nothing. */
export async function untilVisible(signal?: AbortSignal): Promise<void> {
  while (document.hidden) await pause(250, signal);
}

/** Work that is aborted, and begun anew, when one of its `inputs` changes. */
export function useTask(work: (signal: AbortSignal) => unknown, inputs: unknown[]): void {
  useLayoutEffect(() => {
    const controller = new AbortController();
    work(controller.signal);
    return () => controller.abort();
  }, inputs);
}

export const PREFERS_STILLNESS = matchMedia("(prefers-reduced-motion: reduce)").matches;
