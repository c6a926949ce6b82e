// Presses whatever is on the screen, at random, and checks after each step that no move is lost.
// WALK_SEEDS="3 4 5" and WALK_STEPS=1000 take other, or longer, walks.
import assert from "node:assert/strict";

import {
  browserTests,
  click,
  drag,
  gone,
  loadPgn,
  movesShown,
  PHONE,
  replacing,
  savedPgn,
  sees,
  showPane,
  swipe,
  tap,
} from "./support.js";

const test = browserTests();
const SEEDS = (process.env.WALK_SEEDS ?? "1 2").split(" ").map(Number);
const STEPS = Number(process.env.WALK_STEPS ?? 250);
const FILE = `[White "A"] 1. e4 {a} e5 (1... c5 2. Nf3 (2. c3) d6) 2. Qh5 $2 Ke7 3. Qxe5# 1-0
[White "B"] [FEN "4k3/P7/8/8/8/8/7p/R3K3 w Q - 0 9"] 9. O-O-O (9. a8=Q+) *`;

/** For each node of a record, the moves that lead to it. */
function pathsOf({ moves = [], variations = [] }) {
  const paths = [[]];
  for (const { parent, move } of [
    ...moves.map((move, parent) => ({ parent, move })),
    ...variations,
  ])
    paths.push([...paths[parent], move]);
  return paths;
}

const lineName = ({ fen }, path) => `${fen}: ${path.join(" ")} `;
const linesOf = (record) =>
  pathsOf(record)
    .slice(1)
    .map((path) => lineName(record, path));

function readStorage() {
  const table = document.querySelector("main.play, main.analyse")?.classList[1];
  const own = (key) => JSON.parse(sessionStorage.getItem(`shahmat.${table}.${key}`));
  const keys = Object.keys(localStorage).filter((key) => key.startsWith("shahmat.game."));
  const games = keys.map((key) => JSON.parse(localStorage.getItem(key)));
  return { table, games, game: own("game"), view: own("view") };
}

/** One of each kind is as likely as any other, however many moves or games are listed. */
function findControl([kind, member]) {
  const scope = [...document.querySelectorAll("dialog")].at(-1) ?? document;
  const all = scope.querySelectorAll("button, select, a[href^='#'], [type=checkbox], .graph svg");
  const usable = [...all].filter(
    (each) => each.checkVisibility() && !each.matches(".squares *, [aria-disabled], :disabled"),
  );
  const nameOf = (each) =>
    each.dataset.key ?? each.getAttribute("name") ?? each.closest("[class]").classList[0];
  const groups = [
    ...Map.groupBy(usable, (each) => (each.matches("nav a") ? each.hash : nameOf(each))).entries(),
  ];
  const [name, group] = groups[Math.floor(kind * groups.length)];
  return Object.assign(group[Math.floor(member * group.length)], { nameInWalk: name });
}

class Walk {
  lines = new Set();
  done = [];

  constructor(page, server, seed, ways) {
    Object.assign(this, { page, server, seed, ways });
  }

  random() {
    this.seed = (Math.imul(this.seed, 1664525) + 1013904223) >>> 0;
    return this.seed / 2 ** 32;
  }

  pick(list) {
    return list[Math.floor(this.random() * list.length)];
  }

  async settle() {
    await sees(this.page, "main[class]");
    await this.page.waitForTimeout(40);
    await gone(this.page, ".headline[data-state=waiting]");
    const state = await this.page.evaluate(readStorage);
    const path = state.game && (pathsOf(state.game)[state.view.cursor] ?? state.game.moves);
    return { ...state, path };
  }

  async pressSomething({ game, path }) {
    const element = await this.page.evaluateHandle(findControl, [this.random(), this.random()]);
    const [name, options] = await element.evaluate((each) => [
      each.nameInWalk,
      each.options?.length,
    ]);
    this.done.push(name);
    // The levels above think for seconds.
    const most = name === "level" ? 3 : options;
    const act = options
      ? element.selectOption({ index: Math.floor(this.random() * most) })
      : element.click();
    await act.catch((error) => assert.match(error.message, /not attached/));
    if (name === "analyse.delete") return (line) => line.startsWith(lineName(game, path));
    if (name === "analyse.undo") return (line) => linesOf(game).includes(line);
    return () => name === "games.delete";
  }

  async move({ table, game, path }) {
    const isLast = path.length === game.moves.length;
    if (
      table === "play" &&
      !(isLast && (await this.page.locator(".headline[data-state=yours]").count()))
    )
      return;
    const { legal } = await this.server.api("game", {
      fen: game.fen,
      chess960: game.chess960,
      moves: path,
    });
    if (legal.length === 0) return;
    const { uci } = this.pick(legal);
    this.done.push("move");
    await this.pick(this.ways)(this.page, uci);
    const line = lineName(game, [...path, uci]);
    for (let tries = 0; !linesOf((await this.settle()).game).includes(line); ++tries)
      assert.ok(tries < 100, `${line}was not made`);
  }

  async shown() {
    const men = await this.page.$$eval("g[data-piece]", (all) =>
      all.map((each) => each.dataset.piece + each.style.transform).sort(),
    );
    const moves = (await movesShown(this.page)).map((move) => move.replace(/[?!]/g, ""));
    return { men, moves, comments: await this.page.locator(".comment").allTextContents() };
  }

  async reload({ table }) {
    this.done.push("reload");
    const before = await this.shown();
    await this.page.reload();
    await this.settle();
    if (table) assert.deepEqual(await this.shown(), before);
  }

  async saveAndLoad({ table, game }) {
    this.done.push("save and load");
    const { moves, comments } = await this.shown();
    const pgn = await savedPgn(this.page);
    await replacing(this.page, table, () => loadPgn(this.page, pgn));
    const { game: loaded } = await this.settle();
    const whole = ({ fen, chess960, moves, variations, notes, result }) => [
      fen,
      chess960,
      moves,
      variations,
      notes,
      game.recorded && result,
    ];
    assert.deepEqual(whole(loaded), whole(game));
    assert.deepEqual({ ...loaded.tags, ...game.tags }, loaded.tags);
    assert.deepEqual({ ...(await this.shown()), men: [] }, { men: [], moves, comments });
    assert.equal(await savedPgn(this.page), pgn);
    await showPane(this.page, "moves");
  }

  async step(state) {
    const draw = this.random();
    const text = this.page.locator("dialog textarea:not([spellcheck])");
    if (await text.count()) await text.fill(`note ${this.done.length} {é}`);
    if (await this.page.locator("dialog").count()) return this.pressSomething(state);
    if (draw < 0.05) return this.reload(state);
    if (!state.table && draw < 0.4)
      return void (await this.page.click(`nav [href$=${this.pick(["play", "analyse"])}]`));
    if (!state.table || draw > 0.4) return this.pressSomething(state);
    if (draw < 0.09) return this.saveAndLoad(state);
    if (draw > 0.11) return this.move(state);
    await loadPgn(this.page, FILE);
    await sees(this.page, ".from-file");
  }

  async run() {
    await this.page.goto(this.server.url);
    for (let state = await this.settle(), step = 0; step < STEPS; ++step) {
      const mayGo = (await this.step(state)) ?? (() => false);
      state = await this.settle();
      const now = new Set(state.games.flatMap(linesOf));
      const lost = [...this.lines].filter((line) => !now.has(line) && !mayGo(line));
      assert.deepEqual(lost, [], `after ${this.done.slice(-8).join(", ")}`);
      this.lines = now;
      // A game of the open file is stored once it is changed.
      if (state.game?.changed > 1) assert.ok(linesOf(state.game).every((line) => now.has(line)));
    }
  }
}

for (const seed of SEEDS) {
  const isPhone = seed % 2 === 0;
  test(
    `a random walk loses no move: seed ${seed}${isPhone ? ", by touch" : ""}`,
    async (page, server) => {
      const walk = new Walk(
        page,
        server,
        Math.imul(seed, 0x9e3779b1),
        isPhone ? [tap, swipe] : [click, drag],
      );
      await walk.run().catch((error) => {
        throw new Error(`after ${walk.done.slice(-12).join(", ")}`, { cause: error });
      });
      for (const kind of ["move", "reload", "save and load"])
        assert.ok(walk.done.includes(kind), kind);
      assert.ok(
        new Set(walk.done).size > 25 && walk.lines.size > 20,
        String([...new Set(walk.done)]),
      );
    },
    { ...(isPhone && PHONE), timeout: 2000 * STEPS },
  );
}
