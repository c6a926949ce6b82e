import type { Move, Position, Search, SearchedMove, Wdl } from "../api.ts";
import type { Arrow } from "../board/arrows.ts";
import { button, fill, h, ltr, table } from "../dom.ts";
import { percent, shortCount } from "../format.ts";
import type { Line } from "../game/line.ts";
import { t } from "../language.ts";
import { forWhite, scoreText } from "./evaluation.ts";

export const LINES = 3;
const MOVES_COMPARED = 5;
const LEAST_ARROW_SHARE = 0.04;

function numbered(sans: string[], { turn, number }: Position): string {
  const skipped = turn === "black" ? 1 : 0;
  const words = sans.map((san, at) => {
    const ply = at + skipped;
    return ply % 2 === 0 ? `${number + ply / 2}. ${san}` : san;
  });
  return (skipped ? `${number}… ` : "") + words.join(" ");
}

function visitShare(move: SearchedMove, search: Search): number {
  return move.visits / Math.max(1, search.visits - 1);
}

/** The search's favourites, and the network's own if it is not among them. */
function compared(search: Search): SearchedMove[] {
  const favourite = search.moves.reduce((a, b) => (b.prior > a.prior ? b : a));
  const first = search.moves.slice(0, MOVES_COMPARED);
  return first.includes(favourite) ? first : [...first.slice(0, -1), favourite];
}

export function arrowsFor(search: Search): Arrow[] {
  return compared(search).flatMap((move) => {
    const squares = { from: move.uci.slice(0, 2), to: move.uci.slice(2, 4) };
    const both: Required<Arrow>[] = [
      { ...squares, kind: "prior", weight: move.prior },
      { ...squares, kind: "visits", weight: visitShare(move, search) },
    ];
    return both.filter(({ weight }) => weight >= LEAST_ARROW_SHARE);
  });
}

function shareBar(kind: string, share: number): HTMLElement {
  return h(
    "span",
    { class: `share ${kind}`, style: `--share: ${100 * share}%` },
    ltr(percent(share)),
  );
}

/** The chances, the best lines, and the priors beside the visits. */
export class EngineView {
  private readonly chances = h("div", { class: "chances", dir: "ltr", role: "img" });
  private readonly summary = h("p", { class: "summary" });
  private readonly lines = h("div", { class: "lines", dir: "ltr" });
  private readonly comparison = h("div", { class: "comparison" });
  readonly element = h(
    "div",
    { class: "engine" },
    this.summary,
    this.chances,
    this.lines,
    this.comparison,
  );

  constructor(private readonly play: (move: Move) => unknown) {
    this.showWords("");
  }

  /** In place of a search. Without new chances the old ones stay, so that the bar does not jump. */
  showWords(text: string, chances?: Wdl): void {
    fill(this.summary, text);
    fill(this.lines);
    fill(this.comparison);
    this.showChances(chances);
  }

  show(line: Line, search: Search): void {
    const { position } = line;
    const best = search.moves[0];
    this.showChances(forWhite(search.wdl, position.turn));
    fill(
      this.summary,
      h("strong", { dir: "ltr" }, scoreText(best, position.turn)),
      t("analyse.nodes", { nodes: shortCount(search.visits) }),
    );
    const searched = search.moves.filter((each) => each.wdl && each.line_san.length > 0);
    const rows = searched.map((each, at) => {
      const move = line.legal.find(({ uci }) => uci === each.uci);
      const text = h(
        "span",
        {},
        h("strong", {}, scoreText(each, position.turn)),
        numbered(each.line_san.slice(0, 12), position),
      );
      // On the press, since the row may be drawn anew before the button is let go.
      return button(text, () => move && this.play(move), {
        "data-key": `line-${at}`,
        onmousedown: (event) => (event as MouseEvent).button === 0 && move && void this.play(move),
      });
    });
    fill(this.lines, ...rows);
    fill(
      this.comparison,
      table(
        [t("analyse.move"), t("analyse.prior"), t("analyse.visits")],
        compared(search).map((move) => [
          ltr(move.san),
          shareBar("prior", move.prior),
          shareBar("visits", visitShare(move, search)),
        ]),
      ),
    );
  }

  private showChances(chances: Wdl | undefined): void {
    if (!chances && this.chances.childElementCount > 0) return;
    const [white, draw, black] = chances ?? [0, 1, 0];
    const words = { white: percent(white), draw: percent(draw), black: percent(black) };
    this.chances.setAttribute("aria-label", t("analyse.chances", words));
    const part = (name: string, share: number): HTMLElement =>
      h(
        "span",
        { class: name, style: `flex: ${share}` },
        chances && share >= 0.1 && percent(share),
      );
    fill(this.chances, part("white", white), part("draw", draw), part("black", black));
  }
}
