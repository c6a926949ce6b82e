import { useSignal } from "@preact/signals";
import type { VNode } from "preact";

import { api, type GameFields } from "../api.ts";
import { ApiError } from "../connection.ts";
import { openOn } from "../game/file_actions.tsx";
import { fieldsAt, type Game, positionAt } from "../game/game.ts";
import { availableNetwork, NetworkChoice } from "../game/networks.tsx";
import { type GameRecord, hasMoves } from "../game/record.ts";
import { playing } from "../game/table.ts";
import { t } from "../language.ts";
import { recall, remember } from "../storage.ts";
import { Action, Field, Notice, Select } from "../ui/controls.tsx";
import { type Answer, ask } from "../ui/dialog.tsx";
import { FIRST_SETTINGS, levelName, LEVELS, newMatch, type Settings } from "./match.ts";

const CLOCKS = ["1+0", "3+2", "5+3", "10+0", "15+10", "30+0"];
const SIDES = ["white", "black", "random"] as const;
const STARTS = ["standard", "chess960", "fen"] as const;

interface Choices extends Settings {
  start: (typeof STARTS)[number];
  fen: string;
}

function levelLabel(elo: number | undefined, level: number): string {
  if (level === 0) return `${levelName(level)} · ${t("play.beginner")}`;
  return elo ? `${levelName(level)} · ${t("play.about_elo", { elo })}` : levelName(level);
}

function clockLabel(clock: string): string {
  const [minutes = "", seconds = ""] = clock.split("+");
  return clock ? t("play.clock_choice", { minutes, seconds }) : t("play.no_clock");
}

function startOf({ start, fen }: Choices): GameFields {
  if (start === "chess960") return { array: Math.floor(Math.random() * 960) };
  return start === "fen" ? { fen } : {};
}

interface Props {
  changes: Partial<Settings>;
  from?: GameFields;
  answer: Answer<GameRecord>;
}

function NewGameForm({ changes, from, answer }: Props): VNode {
  const choices = useSignal<Choices>({
    ...{ ...FIRST_SETTINGS, start: "standard" as const, fen: "" },
    ...recall<Partial<Choices>>("settings"),
    ...changes,
  });
  const fault = useSignal("");
  const { side, level, clock, network, start, fen } = choices.value;
  const set = (changed: Partial<Choices>): void => {
    choices.value = { ...choices.value, ...changed };
    fault.value = "";
  };
  const submit = async (): Promise<void> => {
    const game = from ?? startOf(choices.value);
    try {
      const { ending } = await api.game(game);
      if (ending) return void (fault.value = `${t("play.over")} ${t(`ending.${ending}`)}`);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return void (fault.value = t("play.bad_fen", { why: error.message }));
    }
    remember("settings", choices.value);
    answer(newMatch({ side, level, clock, network: availableNetwork(network) }, game));
  };
  const before = playing.record;
  return (
    <form
      class="new-game"
      onSubmit={(event) => {
        event.preventDefault();
        void submit();
      }}
    >
      <Field label={t("play.side")}>
        <Select
          name="side"
          options={SIDES.map((each) => [each, t(`color.${each}`)] as const)}
          value={side}
          choose={(side) => set({ side })}
        />
      </Field>
      <Field label={t("play.strength")}>
        <Select
          name="level"
          options={LEVELS.map((elo, at) => [at, levelLabel(elo, at)] as const)}
          value={level}
          choose={(level) => set({ level })}
        />
      </Field>
      <Field label={t("play.clock")}>
        <Select
          name="clock"
          options={["", ...CLOCKS].map((each) => [each, clockLabel(each)] as const)}
          value={clock}
          choose={(clock) => set({ clock })}
        />
      </Field>
      <NetworkChoice value={network} choose={(network) => set({ network })} />
      {!from && (
        <Field label={t("play.start")}>
          <Select
            name="start"
            options={STARTS.map((each) => [each, t(`play.start_${each}`)] as const)}
            value={start}
            choose={(start) => set({ start })}
          />
        </Field>
      )}
      {!from && start === "fen" && (
        <Field label="FEN">
          <input
            name="fen"
            dir="ltr"
            spellcheck={false}
            autocomplete="off"
            value={fen}
            onInput={({ currentTarget }) => set({ fen: currentTarget.value })}
          />
        </Field>
      )}
      <Notice text={fault.value} tone="bad" />
      {before && hasMoves(before) && <p class="faint">{t("games.stays")}</p>}
      <div class="actions">
        <Action label="app.cancel" act={answer} />
        <button class="primary">{t("play.begin")}</button>
      </div>
    </form>
  );
}

export async function askForNewGame(
  changes: Partial<Settings> = {},
  from?: GameFields,
): Promise<void> {
  const record = await ask<GameRecord>(from ? "play.from_here" : "play.new_game", (answer) => (
    <NewGameForm changes={changes} from={from} answer={answer} />
  ));
  await openOn(playing, record);
  if (record) location.hash = "#/play";
}

/** As a new game, with tags of its own. */
export function playFrom(game: Game, at: number): Promise<void> {
  return askForNewGame({ side: positionAt(game, at).turn }, fieldsAt(game, at));
}
