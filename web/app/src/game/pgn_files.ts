import { api, ApiError, type StoredGame } from "../api.ts";
import { button, field, fill, h, showDialog } from "../dom.ts";
import { t } from "../language.ts";
import { Notice } from "./notice.ts";

// With its escapes as JSON, a file of this size still fits the server's limit on a body.
const MOST_BYTES = 800_000;
const MOST_PACKED_BYTES = 780_000; // as base64

export async function savePgn(game: StoredGame): Promise<void> {
  const { pgn } = await api.writePgn(game);
  const address = URL.createObjectURL(new Blob([pgn], { type: "application/x-chess-pgn" }));
  h("a", { href: address, download: "shahmat.pgn" }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

function decode(bytes: Uint8Array): string {
  const mark = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()];
  try {
    return new TextDecoder(mark ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

export function titleOf({ tags = {}, result = "*" }: StoredGame): string {
  const known = [tags.Event, tags.Date].filter((text) => text && !text.startsWith("?"));
  return [`${tags.White ?? "?"} – ${tags.Black ?? "?"}`, result, ...known].join(" · ");
}

// Gzip, zstd, or zstd that begins with a skippable frame.
function isPacked(bytes: Uint8Array): boolean {
  return /^(31,139,|40,181,47,253|\d+,42,77,24)/.test(bytes.slice(0, 4).join());
}

async function gamesIn(bytes: Uint8Array): Promise<{ games: StoredGame[]; skipped: string[] }> {
  if (isPacked(bytes)) {
    const file = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
    return api.readPgn({ file });
  }
  const text = decode(bytes);
  const looksLikeFen = /^\s*(fen:?\s*)?["'“‘]?(\w+\/){7}/i.test(text);
  if (!looksLikeFen) return api.readPgn({ pgn: text });
  return { games: [{ fen: (await api.game({ fen: text })).start.fen }], skipped: [] };
}

/** Asks for a file or pasted text, and for a choice if it holds several games. */
export function askForGame(use: (game: StoredGame) => unknown): void {
  const file = h("input", { type: "file", accept: ".pgn,.txt,.fen,.epd,.gz,.zst" });
  const pasted = h("textarea", { rows: 6, dir: "ltr", spellcheck: "false" });
  const choices = h("div", { class: "game-choices" });
  const notice = new Notice();
  const choose = (game: StoredGame): void => {
    dialog.close();
    use(game);
  };
  const read = async (source: Blob): Promise<void> => {
    fill(choices);
    const packed = isPacked(new Uint8Array(await source.slice(0, 4).arrayBuffer()));
    if (source.size > (packed ? MOST_PACKED_BYTES : MOST_BYTES))
      return notice.say(t("pgn.too_large"), "bad");
    try {
      const { games, skipped } = await gamesIn(new Uint8Array(await source.arrayBuffer()));
      if (games[0] && games.length + skipped.length === 1) return choose(games[0]);
      const said = t(games.length > 0 ? "pgn.choose" : "pgn.empty");
      notice.say([said, ...skipped.slice(0, 3)].join("\n"), games.length > 0 ? "plain" : "bad");
      fill(
        choices,
        ...games.map((game) => button(titleOf(game), () => choose(game), { dir: "auto" })),
      );
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      notice.say(t("pgn.unreadable", { why: error.message }), "bad");
    }
  };
  file.addEventListener("change", () => file.files?.[0] && void read(file.files[0]));
  const dialog = showDialog(
    t("pgn.load"),
    field(t("pgn.file"), file),
    field(t("pgn.paste"), pasted),
    notice.element,
    choices,
    h(
      "div",
      { class: "actions" },
      button(t("pgn.open"), () => read(new Blob([pasted.value])), { class: "primary" }),
      button(t("app.cancel"), () => dialog.close()),
    ),
  );
}
