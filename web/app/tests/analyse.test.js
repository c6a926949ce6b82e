import assert from "node:assert/strict";

import {
  browserTests,
  centreOf,
  click,
  control,
  drag,
  gone,
  movesShown,
  movetext,
  openAnalysis,
  OPERA_GAME,
  pieceOn,
  press,
  replacing,
  savedPgn,
  sees,
} from "./support.js";

const test = browserTests();
const SCHOLARS_MATE = '[White "A"] [Black "B"] 1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7# 1-0';
const goTo = (page, hasText) => page.locator(".moves button", { hasText }).last().click();
const saved = async (page) => movetext(await savedPgn(page));

test("lines, chances and arrows; a blunder shows what was better", async (page, server) => {
  await openAnalysis(page, server);
  for (const selector of [".arrow.prior", ".arrow.visits", ".lines button:nth-child(3)"])
    await sees(page, selector);
  await openAnalysis(page, server, SCHOLARS_MATE);
  await sees(page, ".summary", "Checkmate");
  await sees(page, ".graph[aria-busy=false]");
  assert.equal(await page.textContent('[data-count="black blunder"]'), "1");
  assert.equal(await page.textContent('[data-count="white blunder"]'), "0");

  await goTo(page, "Qh5");
  await press(page, "Next mistake");
  await sees(page, ".moves .blunder[aria-current]", "Nf6??");
  await sees(page, ".lines button", /#14.\sQxf7#/);
  await sees(page, '.chances[aria-label^="White wins 100%"]');
  const [, better] = /Blunder. (\S+) was better/.exec(await page.textContent(".better"));
  assert.ok(["g6", "Qe7", "Qf6"].includes(better), better);
  await sees(page, ".arrow.hint");
  await page.click(".better");
  await sees(page, ".variation [aria-current]", better);
  assert.match(await saved(page), /3. Qh5 Nf6 \(3... \S+ 4. .*\) 4. Qxf7# 1-0/);
  await page.locator(".graph svg").click({ position: { x: 1, y: 20 } });
  await pieceOn(page, "e2", "wp");
});

test("only a mate in one gets a green arrow", async (page, server) => {
  await openAnalysis(page, server, "1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 *");
  await sees(page, ".summary", /#1.*\dk/i);
  assert.equal(await page.locator(".arrow.visits").count(), 1);
});

test("a review shows its progress, takes no click away, and comes out the same", async (page, server) => {
  const other = await page.context().browser().newPage();
  await openAnalysis(other, server, OPERA_GAME);
  await sees(other, ".graph[aria-busy=false]");
  const marks = await movesShown(other);
  await other.close();
  assert.deepEqual(marks.filter((_, ply) => ply % 2 === 0).slice(-6), [
    "O-O-O",
    "Rxd7",
    "Rd1",
    "Bxd7+",
    "Qb8+",
    "Rd8#",
  ]);
  assert.match(marks.at(-4), /^Nxd7\?/);

  const waiting = [];
  await page.route("**/api/review", (route) => waiting.push(route));
  await openAnalysis(page, server, OPERA_GAME);
  const moves = page.locator(".moves button");
  for (let ply = 0; ply < 4; ++ply) {
    await sees(page, ".review", `move ${ply} of 33`);
    assert.equal(await page.textContent('[data-count="white mistake"]'), "…");
    await moves.nth(ply).hover();
    await page.mouse.down();
    while (waiting.length === 0) await page.waitForTimeout(20);
    await waiting.pop().continue();
    await sees(page, ".review", `move ${ply + 1} of 33`);
    await page.mouse.up();
    assert.equal(await moves.nth(ply).getAttribute("aria-current"), "step");
  }
  await page.locator(".moves").evaluate((list) => (list.scrollTop = 30));
  await page.unrouteAll();
  for (const route of waiting) await route.continue().catch(() => {});
  await sees(page, ".graph[aria-busy=false]");
  assert.equal(await page.locator(".moves").evaluate((list) => list.scrollTop), 30);
  assert.deepEqual(await movesShown(page), marks);

  await page.route("**/api/review", () => {});
  await page.reload();
  await sees(page, ".graph[aria-busy=false]");
  assert.deepEqual(await movesShown(page), marks);
});

test("a move tried at a game's end is a variation, which outlasts every change", async (page, server) => {
  await openAnalysis(page, server, '[White "A"] [Black "B"] 1. e4 {first} e5 1-0');
  await click(page, "g1f3");
  await sees(page, ".variation [aria-current]", "Nf3");
  await press(page, "Flip the board");
  await press(page, "Dark colours");
  await page.selectOption("[name=language]", "ug");
  await page.reload();
  await sees(page, ".variation [aria-current]", "Nf3");
  assert.ok((await centreOf(page, "h1"))[0] < (await centreOf(page, "a1"))[0]);
  const pgn = await savedPgn(page);
  assert.equal(movetext(pgn), "1. e4 {first} 1... e5 (1... e5 2. Nf3) 1-0");
  assert.match(pgn, /\[White "A"\]/);
  await control(page, "analyse.delete").click();
  assert.equal(await saved(page), "1. e4 {first} 1... e5 1-0");
});

test("variations are promoted, deleted and commented on, and that is undone", async (page, server) => {
  const original = "1. e4 e5 (1... c5 2. Nf3 (2. c3 d5) 2... d6) 2. f4 0-1";
  await openAnalysis(page, server, `[Termination "time forfeit"] ${original}`);
  await goTo(page, "d5");
  await press(page, "Promote");
  assert.equal(await saved(page), "1. e4 e5 (1... c5 2. c3 (2. Nf3 d6) 2... d5) 2. f4 0-1");
  await press(page, "Make main line");
  await sees(page, ".notice", "copy");
  assert.doesNotMatch(await savedPgn(page), /Termination/);
  await press(page, "Comment");
  await page.fill("dialog textarea", "<b>sharp</b>\n{really}");
  await press(page, "Done");
  await sees(page, ".comment", "<b>sharp</b> (really)");
  await goTo(page, "Nf3");
  await press(page, "Delete from here");
  assert.equal(await saved(page), "1. e4 c5 (1... e5 2. f4) 2. c3 d5 {<b>sharp</b> (really)} *");
  await page.keyboard.press("ArrowDown");
  await sees(page, ".moves [aria-current]", "e5");
  for (let count = 0; count < 4; ++count) await press(page, "Undo");
  assert.equal(await saved(page), original);
  await press(page, "Games");
  assert.equal(await page.locator("[data-game]").count(), 1);
});

test("a position is set up on the board", async (page, server) => {
  await openAnalysis(page, server);
  await press(page, "Set up a position");
  await press(page, "Empty");
  await press(page, "Analyse");
  await sees(page, ".notice", "king");
  for (const [tool, ...squares] of [
    ["White king", "e1"],
    ["Black king", "a7"],
    ["White rook", "h1", "c3", "d4", "d4"],
    ["Remove pieces", "c3"],
  ]) {
    await press(page, tool);
    for (const square of squares) await page.mouse.click(...(await centreOf(page, square)));
  }
  await page.reload();
  await pieceOn(page, "a7", "bk");
  await drag(page, "a7a8");
  await page.getByLabel("White O-O", { exact: true }).check();
  await page.selectOption("[name=turn]", "black");
  await replacing(page, "analyse", () => press(page, "Analyse"));
  await gone(page, ".palette");
  assert.match(await savedPgn(page), /\[FEN "k7\/8\/8\/8\/8\/8\/8\/4K2R b K - 0 1"\]/);
});
