import { useSignal } from "@preact/signals";
import type { VNode } from "preact";

import { api, type Color } from "../api.ts";
import { Board } from "../board/board.tsx";
import { PieceIcon } from "../board/pieces.tsx";
import {
  COLORS,
  type Man,
  PIECES,
  type Placement,
  placementOf,
  placementText,
  spriteId,
} from "../board/placement.ts";
import { ApiError } from "../connection.ts";
import { storeGame } from "../game/library.ts";
import { newRecord } from "../game/record.ts";
import { analysing } from "../game/table.ts";
import { t } from "../language.ts";
import { recall, remember } from "../storage.ts";
import { Action, Field, Notice, Select } from "../ui/controls.tsx";

const EDITOR = "#/analyse/position";
const USUAL = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
const EMPTY = "8/8/8/8/8/8/8/8 w - - 0 1";
const RIGHTS = [
  { letter: "K", color: "white", name: "O-O", king: "e1", rook: "h1" },
  { letter: "Q", color: "white", name: "O-O-O", king: "e1", rook: "a1" },
  { letter: "k", color: "black", name: "O-O", king: "e8", rook: "h8" },
  { letter: "q", color: "black", name: "O-O-O", king: "e8", rook: "a8" },
] as const;

type Tool = Man | "move" | "remove";

export function setUpFrom(fen: string): void {
  remember("setup", fen, "sessionStorage");
  location.hash = EDITOR;
}

function possibleRights(men: Placement): string[] {
  const stands = (square: string, man: Man): boolean =>
    men.get(square)?.color === man.color && men.get(square)?.piece === man.piece;
  return RIGHTS.filter(
    ({ color, king, rook }) =>
      stands(king, { color, piece: "king" }) && stands(rook, { color, piece: "rook" }),
  ).map(({ letter }) => letter);
}

function Palette({ tool, choose }: { tool: Tool; choose: (tool: Tool) => void }): VNode {
  const id = (each: Tool): string => (typeof each === "string" ? each : spriteId(each));
  const button = (each: Tool, label: string, sign: VNode | string): VNode => (
    <button
      type="button"
      aria-label={label}
      title={label}
      aria-pressed={id(each) === id(tool)}
      onClick={() => choose(each)}
    >
      {sign}
    </button>
  );
  return (
    <div class="palette" dir="ltr">
      {COLORS.flatMap((color) => [
        color === "white"
          ? button("move", t("setup.move"), "↔")
          : button("remove", t("setup.remove"), "×"),
        ...PIECES.map((piece) =>
          button(
            { color, piece },
            t("board.piece", { color: t(`color.${color}`), piece: t(`piece.${piece}`) }),
            <PieceIcon color={color} piece={piece} />,
          ),
        ),
      ])}
    </div>
  );
}

export function PositionEditor(): VNode {
  const fen = useSignal(recall<string>("setup", "sessionStorage") ?? USUAL);
  const tool = useSignal<Tool>("move");
  const fault = useSignal("");
  const men = placementOf(fen.value);
  const [, mover, rights = ""] = fen.value.trim().split(/\s+/);
  const turn: Color = mover === "b" ? "black" : "white";
  const set = (text: string): void => {
    remember("setup", (fen.value = text), "sessionStorage");
    fault.value = "";
  };
  const compose = (next: Placement, side: Color, wanted: string): void => {
    const castling = possibleRights(next).filter((letter) => wanted.includes(letter));
    set(`${placementText(next)} ${side[0]} ${castling.join("") || "-"} - 0 1`);
  };
  const put = (square: string, man: Man | undefined, from?: string): void => {
    const next = new Map([...men].filter(([each]) => each !== square && each !== from));
    compose(man ? next.set(square, man) : next, turn, rights);
  };
  const press = (square: string): void => {
    const [chosen, there] = [tool.value, men.get(square)];
    if (chosen === "move") return;
    const removes = chosen === "remove" || (there && spriteId(there) === spriteId(chosen));
    put(square, removes ? undefined : chosen);
  };
  const done = async (): Promise<void> => {
    try {
      const record = newRecord({ fen: (await api.game({ fen: fen.value })).start.fen }, false);
      storeGame(record);
      await analysing.open(record, { bottom: analysing.bottom.peek() });
      location.hash = "#/analyse";
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      // The FEN is on the page, and the user may not have typed it.
      fault.value = t("play.bad_fen", { why: error.message.replace(/^bad FEN '.*?': /, "") });
    }
  };
  const right = ({ letter, color, name }: (typeof RIGHTS)[number]): VNode => (
    <label>
      <input
        type="checkbox"
        checked={rights.includes(letter)}
        disabled={!possibleRights(men).includes(letter)}
        onChange={() =>
          compose(men, turn, rights.includes(letter) ? rights.replace(letter, "") : rights + letter)
        }
      />
      {t(`color.${color}`)} <bdi>{name}</bdi>
    </label>
  );
  return (
    <main class="table setup">
      <Board
        position={{ fen: fen.value }}
        bottom={analysing.bottom.value}
        movable={tool.value === "move" ? "both" : undefined}
        onTry={(from, to) => put(to, men.get(from), from)}
        onPress={press}
      />
      <div class="panel">
        <h1>{t("setup.title")}</h1>
        <div class="status">
          <Notice text={fault.value} tone="bad" />
        </div>
        <Palette tool={tool.value} choose={(chosen) => (tool.value = chosen)} />
        <div class="actions minor">
          <Action label="setup.empty" act={() => set(EMPTY)} />
          <Action label="setup.usual" act={() => set(USUAL)} />
          <Action label="app.cancel" act={() => (location.hash = "#/analyse")} />
          <Action label="page.analyse" primary act={done} />
        </div>
        <Field label={t("setup.turn")}>
          <Select
            name="turn"
            options={COLORS.map((each) => [each, t(`color.${each}`)] as const)}
            value={turn}
            choose={(side) => compose(men, side, rights)}
          />
        </Field>
        <fieldset class="rights">
          <legend>{t("setup.castling")}</legend>
          {RIGHTS.map(right)}
        </fieldset>
        <Field label="FEN">
          <input
            name="fen"
            dir="ltr"
            spellcheck={false}
            autocomplete="off"
            value={fen.value}
            onInput={({ currentTarget }) => set(currentTarget.value)}
          />
        </Field>
        <p class="faint">{t("games.stays")}</p>
      </div>
    </main>
  );
}
