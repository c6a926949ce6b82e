import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

import {
  browserTests,
  centreOf,
  click,
  control,
  loadPgn,
  movesShown,
  movetext,
  newGame,
  openAnalysis,
  openPlay,
  press,
  replacing,
  savedPgn,
  sees,
  usersTurn,
} from "./support.js";

const test = browserTests();
const RELEASED = JSON.parse(
  readFileSync(new URL("fixtures/storage-f1b6242.json", import.meta.url)),
);

const load = (page, table, pgn) => replacing(page, table, () => loadPgn(page, pgn));

async function allGames(page) {
  await press(page, "Games");
  const pgn = await savedPgn(page, "games.save_all");
  await press(page, "Close");
  return pgn.split(/(?=\[Event)/);
}

test("what the release stored opens whole", async (page, server) => {
  await page.goto(`${server.url}licences.txt`);
  await page.evaluate((all) => {
    for (const [key, value] of Object.entries(all)) {
      localStorage.setItem(key, JSON.stringify(value));
      if (value.game) sessionStorage.setItem(key, JSON.stringify(value));
    }
  }, RELEASED);
  await page.goto(server.url);
  await sees(page, ".headline", "You resigned. White wins.");
  await sees(page, ".player.top", "Level 4 · Built in2:51");
  await sees(page, ".player.bottom", "You1:35");
  assert.deepEqual(await movesShown(page), ["e4", "c5", "Nf3"]);
  assert.equal(await page.getAttribute("html", "data-theme"), "dark");
  await press(page, "New game");
  assert.equal(await page.inputValue("[name=side]"), "random");

  await page.goto(`${server.url}#/analyse`);
  await page.reload();
  await sees(page, ".game-title", /Réti.*Lasker.*0-1/);
  await sees(page, ".moves [aria-current]", "d4");
  assert.ok((await centreOf(page, "h1"))[0] < (await centreOf(page, "a1"))[0]);
  assert.equal((await allGames(page)).length, 2);
  await page.goto(`${server.url}#/learn`);
  await sees(page, ".lesson.done", "Two ways to move");
  await sees(page, ".lesson", /Castling1\/9/);
});

test("a saved game comes back with its sides, level, clocks and result", async (page, server) => {
  await openPlay(page, server, { side: "black", level: "2", clock: "5+3" });
  await page.route("**/api/search", () => {});
  await click(page, "g8f6");
  await sees(page, ".headline", "thinking");
  const thinking = await savedPgn(page);
  assert.match(thinking, /\[TimeControl "300\+3"\][^]*Nf6 \{\[%clk 0:05:00.0\]\} \*/);
  await press(page, "Resign");
  await press(page, "Resign");
  const resigned = await savedPgn(page);
  await newGame(page, { side: "white", level: "0", clock: "" });

  await load(page, "play", resigned);
  await sees(page, ".headline", "You resigned. White wins.");
  assert.equal(await savedPgn(page), resigned);
  await page.unrouteAll();
  await load(page, "play", thinking);
  assert.ok(await usersTurn(page, 3));
  await sees(page, ".player.top", "Level 3");
  await sees(page, ".player.bottom", /You.*[45]:\d\d/);

  // As the release wrote it.
  await load(page, "play", '[White "?"] [Black "Shahmat level 2"] 1. e4 f6 2. d4 g5 3. Qh5# 1-0');
  await sees(page, ".headline", "Checkmate. White wins.");
  assert.ok((await centreOf(page, "a1"))[0] < (await centreOf(page, "h1"))[0]);
  await sees(page, ".player.bottom", "You");
});

test("another's game is played on as a new one, and its tags are text", async (page, server) => {
  await openPlay(page, server);
  const name = 'Réti <img src=x onerror="x()">';
  const tags = `[White ${JSON.stringify(name)}]\r\n[Termination "abandoned"]\r\n[PlyCount "2"]`;
  await load(page, "play", Buffer.from(`${tags}\r\n\r\n1. Nf3 {good} d5 1-0`, "latin1"));
  await sees(page, ".player.bottom", name);
  await sees(page, ".headline", /^White wins/);
  assert.equal(await page.locator("img").count(), 0);
  await press(page, "Play from here");
  await replacing(page, "play", () => press(page, "Start"));
  await usersTurn(page, 2);
  await click(page, "g2g3");
  await usersTurn(page, 4);
  const [played, original] = await allGames(page);
  assert.doesNotMatch(played, /Réti|Termination|PlyCount/);
  assert.match(movetext(played), /^1. Nf3 d5 2. g3 \S+ \*$/);
  assert.ok(original.includes(`[White ${JSON.stringify(name)}]`));
  assert.equal(movetext(original), "1. Nf3 {good} 1... d5 1-0");
  await loadPgn(page, gzipSync("1. e4 e5\n2. Ke3"));
  await sees(page, "dialog .notice", "line 2: skipped game 1: 'Ke3' is not a legal move");
});

test("a game is left only after asking, stays listed, and is one with its analysis", async (page, server) => {
  await openPlay(page, server);
  await click(page, "e2e4");
  await usersTurn(page, 2);
  await press(page, "Take back");
  await click(page, "d2d4");
  await usersTurn(page, 2);
  await press(page, "Analyse the game");
  await sees(page, ".variation", "e4");
  await click(page, "h2h3");
  await sees(page, ".variation", "h3");
  await page.goto(`${server.url}#/play?first`);
  await press(page, "Cancel");
  assert.ok(await usersTurn(page, 2));
  const moves = await movesShown(page);
  assert.equal(moves.length, 2);

  await page.goto(`${server.url}#/play?first`);
  await replacing(page, "play", () => press(page, "Go on"));
  await press(page, "Games");
  await replacing(page, "play", () => page.click("[data-game]"));
  assert.deepEqual(await movesShown(page), moves);
  assert.match(
    movetext(await savedPgn(page)),
    /^1. d4 \(1. e4 \S+\) 1... \S+ \(1... \S+ 2. h3\) \*$/,
  );
});

test("two tabs that go different ways keep both games", async (page, server) => {
  await openAnalysis(page, server);
  await click(page, "e2e4");
  await sees(page, ".moves button", "e4");
  const tab = await page.context().newPage();
  await openAnalysis(tab, server);
  for (const [each, move] of [
    [tab, "c7c5"],
    [page, "e7e5"],
  ]) {
    await click(each, move);
    await sees(each, ".moves button", move.slice(2));
  }
  await tab.reload();
  await sees(tab, ".moves button", "c5");
  assert.deepEqual((await allGames(page)).map(movetext), ["1. e4 e5 *", "1. e4 c5 *"]);
});

test("a tab that was left behind does not lose the game on time", async (page, server) => {
  await page.clock.install();
  await openPlay(page, server, { clock: "3+2" });
  await click(page, "e2e4");
  await usersTurn(page, 2);
  const tab = await page.context().newPage();
  await openPlay(tab, server);
  await usersTurn(tab, 2);
  await click(page, "g1f3");
  await usersTurn(page, 4);
  await page.goto(`${server.url}#/learn`);
  while ((await tab.textContent(".player.bottom .clock")) !== "0:00.0") {
    await tab.clock.fastForward("01:00");
    await tab.waitForTimeout(200);
  }
  await tab.clock.runFor(3000);
  await tab.waitForTimeout(500);
  const games = await allGames(tab);
  assert.equal(games.length, 1);
  assert.match(movetext(games[0]), /2\. Nf3 .* \*$/);
});

test("a file of games stays open, with what was added to each", async (page, server) => {
  await openAnalysis(page, server);
  const game = (round) =>
    `[Event "Open"] [Round "${round}"]\n\n1. e4 {${"long ".repeat(900)}} e5 1-0\n\n`;
  const file = Array.from({ length: 250 }, (_, at) => game(at + 1)).join("") + "1. Ke2 *";
  assert.ok(file.length > 1 << 20);
  await loadPgn(page, file);
  await sees(page, "dialog .notice", "could not be read: 1");
  const labels = await page.locator("[data-game]").allTextContents();
  assert.equal(new Set(labels).size, 100);
  await page.fill("[type=search]", "open 250");
  await page.click("[data-game]");
  await sees(page, ".in-file", "250/250");
  await click(page, "g1f3");
  await sees(page, ".variation", "Nf3");
  await page.reload();
  await control(page, "games.previous").click();
  await sees(page, ".game-title", "round 249");
  assert.deepEqual(await movesShown(page), ["e4", "e5"]);
  await control(page, "games.next").click();
  await sees(page, ".variation", "Nf3");
  assert.equal((await allGames(page)).length, 1);
  await loadPgn(page, " ".repeat(9 << 20));
  await sees(page, "dialog .notice", "more than about 3 MB");
});

test("a file's games can be kept, and the one on the board outlives its file", async (page, server) => {
  await openAnalysis(page, server);
  await loadPgn(page, "1. e4 e5 *\n\n1. d4 d5 *");
  await replacing(page, "analyse", () => page.click(".from-file [data-game]"));
  await loadPgn(page, "1. c4 *\n\n1. Nf3 *\n\n1. g3 *");
  await sees(page, ".from-file li:nth-child(3)");
  await press(page, "Keep all");
  await press(page, "Close the file");
  const tab = await page.context().newPage();
  await openAnalysis(tab, server);
  const kept = (await allGames(tab)).map(movetext);
  assert.deepEqual(kept.toSorted(), ["1. Nf3 *", "1. c4 *", "1. e4 e5 *", "1. g3 *"]);
});

test("a browser with no room says so, and asks before the game is given up", async (page, server) => {
  await page.addInitScript(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await openPlay(page, server);
  await click(page, "e2e4");
  await usersTurn(page, 2);
  await sees(page, ".trouble", "will not store");
  await press(page, "New game");
  await press(page, "Start");
  await sees(page, "dialog", "Give up the game");
  await press(page, "Cancel");
  assert.match(movetext(await savedPgn(page)), /^1. e4 /);
});
