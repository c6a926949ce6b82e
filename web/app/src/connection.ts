// Every request may be repeated, so one that gets no answer waits for the server and is sent again.
import { signal } from "@preact/signals";

import type { Info } from "./api.ts";
import { t } from "./language.ts";
import { pause, untilVisible } from "./tasks.ts";
import { tokenHeader } from "./token.ts";

const PATIENCE_MS = 5000;
const PING_MS = 3000;
const RETRY_MS = 400;
const UNAUTHORIZED = 401;
const BUSY = 429;

/** The server understood, and said no. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export const away = signal<"unreachable" | "token">();
/** Absent until the server has first answered. */
export const info = signal<Info>();

interface Reply {
  status: number;
  answer: unknown;
}

async function send(path: string, body?: Blob, signal?: AbortSignal): Promise<Reply | undefined> {
  try {
    const method = body ? "POST" : "GET";
    const reply = await fetch(`api/${path}`, { method, body, headers: tokenHeader(), signal });
    return { status: reply.status, answer: await reply.json() };
  } catch {
    return undefined;
  }
}

async function askForInfo(): Promise<boolean> {
  const reply = await send("info", undefined, AbortSignal.timeout(PATIENCE_MS));
  if (reply?.status !== 200) {
    away.value = reply?.status === UNAUTHORIZED ? "token" : "unreachable";
    return false;
  }
  const { version, run, networks, given_network, limits } = reply.answer as Info;
  const now = { version, run, networks, given_network, limits };
  if (JSON.stringify(now) !== JSON.stringify(info.value)) info.value = now;
  away.value = undefined;
  return true;
}

let pinging: Promise<boolean> | undefined;

/** Says whether the server is there now. */
export function ping(): Promise<boolean> {
  return (pinging ??= askForInfo().finally(() => (pinging = undefined)));
}

export async function keepInTouch(): Promise<never> {
  for (;;) {
    await pause((await ping()) ? PING_MS : RETRY_MS);
    if (!away.value) await untilVisible();
  }
}

export async function call<T>(path: string, fields?: object, signal?: AbortSignal): Promise<T> {
  const body = fields && new Blob([JSON.stringify(fields)]);
  // The server may hang up on such a body, which would look like its absence.
  if (body && body.size > (info.peek()?.limits.body_bytes ?? Infinity))
    throw new ApiError(t("app.too_large"), 413);
  for (;;) {
    const reply = await send(path, body, signal);
    signal?.throwIfAborted();
    if (reply?.status === 200) return reply.answer as T;
    if (reply && reply.status !== UNAUTHORIZED && reply.status !== BUSY)
      throw new ApiError((reply.answer as { error: string }).error, reply.status);
    await ping();
    do await pause(RETRY_MS, signal);
    while (away.value);
  }
}
