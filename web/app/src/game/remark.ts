import type { Refusal } from "../api.ts";
import type { Arrow } from "../board/arrows.tsx";
import { type Key, lookUp, t } from "../language.ts";
import type { Tone } from "../ui/controls.tsx";

/** Something said about the position, in words and on the board. */
export interface Remark {
  /** Called each time, so that it follows the language. */
  text: () => string;
  tone?: Tone;
  arrows?: Arrow[];
  culprits?: string[];
}

export function remarkOf(key: Key, tone?: Tone, values?: Record<string, string>): Remark {
  return { text: () => t(key, values), tone };
}

export function explain({ reason, piece, culprits }: Refusal): Remark {
  const text = (): string =>
    lookUp(`illegal.${reason}.${piece}`) ?? lookUp(`illegal.${reason}`) ?? reason;
  return { text, tone: "bad", culprits };
}
