import type { VNode } from "preact";

import { info } from "../connection.ts";
import { t } from "../language.ts";
import { Field, Select } from "../ui/controls.tsx";

/** That one if the server still has it, and otherwise its default. */
export function availableNetwork(wanted?: string): string {
  const names = info.value?.networks ?? [];
  return names.find((name) => name === wanted) ?? names[0] ?? "builtin";
}

export function networkLabel(name: string): string {
  if (name === "given") return info.value?.given_network ?? name;
  if (name === "newest" || name === "builtin") return t(`network.${name}`);
  const step = /^\d+-(\d+)/.exec(name)?.[1];
  return step ? t("network.step", { step: Number(step).toLocaleString("en") }) : name;
}

export function NetworkChoice(props: { value?: string; choose: (name: string) => void }): VNode {
  const options = (info.value?.networks ?? []).map((name) => [name, networkLabel(name)] as const);
  return (
    <Field label={t("network.label")}>
      <Select
        name="network"
        options={options}
        value={availableNetwork(props.value)}
        choose={props.choose}
      />
    </Field>
  );
}
