import type { ComponentChild, ComponentChildren, VNode } from "preact";

import { type Key, t } from "../language.ts";

interface ActionProps {
  label: Key;
  act: () => unknown;
  enabled?: boolean;
  primary?: boolean;
  pressed?: boolean;
  /** A sign to show in place of the label. */
  children?: ComponentChildren;
}

/** It stays focusable while disabled, or a keyboard would lose its place. */
export function Action(props: ActionProps): VNode {
  const { label, act, enabled = true, primary, pressed, children } = props;
  const name = children ? t(label) : undefined;
  return (
    <button
      type="button"
      class={primary ? "primary" : undefined}
      data-key={label}
      aria-label={name}
      title={name}
      aria-disabled={enabled ? undefined : true}
      aria-pressed={pressed}
      onClick={() => enabled && void act()}
    >
      {children ?? t(label)}
    </button>
  );
}

interface SelectProps<Value> {
  name: string;
  label?: string;
  options: readonly (readonly [value: Value, label: string])[];
  value: Value;
  choose: (value: Value) => unknown;
}

export function Select<Value extends string | number>(props: SelectProps<Value>): VNode {
  const { name, label, options, value, choose } = props;
  const changed = ({ selectedIndex }: HTMLSelectElement): void => {
    const option = options[selectedIndex];
    if (option) choose(option[0]);
  };
  return (
    <select
      name={name}
      aria-label={label}
      value={value}
      onChange={(event) => changed(event.currentTarget)}
    >
      {options.map(([each, text]) => (
        <option key={each} value={each}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function Field({ label, children }: { label: string; children: ComponentChildren }): VNode {
  return (
    <label class="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

/** Move notation and figures read from left to right in every language. */
export function Ltr({ children }: { children: ComponentChildren }): VNode {
  return <bdi dir="ltr">{children}</bdi>;
}

export function Grid({ heads, rows }: { heads: string[]; rows: ComponentChild[][] }): VNode {
  return (
    <table>
      <thead>
        <tr>{heads.map((head) => (head ? <th scope="col">{head}</th> : <td />))}</tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr>
            {row.map((cell) => (
              <td>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export type Tone = "plain" | "good" | "bad";

/** A line of feedback, which a screen reader reads out when it changes. */
export function Notice({ text, tone = "plain" }: { text?: string; tone?: Tone }): VNode {
  return (
    <p class="notice" role="status" data-tone={text ? tone : undefined}>
      {text || undefined}
    </p>
  );
}
