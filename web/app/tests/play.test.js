import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";

import {
  browserTests,
  centreOf,
  click,
  drag,
  loadPgn,
  marked,
  movesShown,
  newGame,
  PHONE,
  pieceOn,
  press,
  sees,
  type,
  usersTurn,
} from "./support.js";

const test = browserTests();

async function open(page, server, settings) {
  await page.goto(server.url);
  await usersTurn(page);
  if (settings) await newGame(page, settings);
}

for (const [how, side] of [
  [click, "white"],
  [drag, "black"],
]) {
  test(`a whole game as ${side}, each move by a ${how.name}`, async (page, server) => {
    await open(page, server, { side, level: "0" });
    let moves = [];
    while (await usersTurn(page, moves.length)) {
      moves = await movesShown(page);
      const [best] = (await server.api("search", { moves, nodes: 3000 })).moves;
      await how(page, best.uci);
      moves.push(best.san);
    }
    assert.deepEqual((await movesShown(page)).slice(0, moves.length), moves);
    await sees(page, ".headline", new RegExp(`Checkmate. ${side} wins`, "i"));
    assert.equal((await marked(page, "check")).length, 1);
  });
}

test("castling, en passant and under-promotion", async (page, server) => {
  const fen = "7k/1P4pp/8/3pP3/8/8/8/R3K2R w KQ d6 0 2";
  await open(page, server, { fen });
  await page.mouse.click(...(await centreOf(page, "e5")));
  assert.deepEqual(await marked(page, "target"), ["d6", "e6"]);
  await page.mouse.click(...(await centreOf(page, "d6")));
  await usersTurn(page, 2);
  assert.equal(await page.locator('g[data-square="d5"]').count(), 0);
  for (const [how, uci, san, square, piece] of [
    [drag, "e1g1", "O-O", "f1", "wr"],
    [click, "e1a1", "O-O-O", "d1", "wr"],
    [drag, "b7b8n", "b8=N", "b8", "wn"],
    [click, "b7b8b", "b8=B", "b8", "wb"],
  ]) {
    await press(page, "Take back");
    await sees(page, ".moves:empty");
    await usersTurn(page);
    await how(page, uci);
    await usersTurn(page, 2);
    assert.equal((await movesShown(page))[0], san);
    await pieceOn(page, square, piece);
  }
});

test("Chess960, where the king castles by going to its rook", async (page, server) => {
  await open(page, server, { start: "chess960" });
  assert.equal(await page.locator("g[data-piece]").count(), 32);
  await newGame(page, { fen: "k7/pp6/8/8/8/8/8/5KR1 w G - 0 1" });
  await click(page, "f1g1");
  await pieceOn(page, "g1", "wk");
  await pieceOn(page, "f1", "wr");
});

test("an illegal move and a bad FEN say why", async (page, server) => {
  await open(page, server, { fen: "4rrk1/8/8/3pP3/8/8/4N3/4K2R w K - 0 9" });
  for (const [how, move, why] of [
    [drag, "e1g1", "path is attacked"],
    [click, "e5d6", "chance for en passant has passed"],
    [type, "Kf2", "would be in check"],
    [type, "hello", "not a move"],
    [drag, "h1e1", "your own piece"],
  ]) {
    await how(page, move);
    await sees(page, ".notice", why);
  }
  assert.deepEqual(await movesShown(page), []);
  await press(page, "New game");
  await page.selectOption("[name=start]", "fen");
  await page.fill("[name=fen]", "8/8/8/8/8/8/8/K7 w - -");
  await press(page, "Start");
  await sees(page, "dialog .notice", "king");
});

test("hint, stepping, flipping, a reload, a draw offer and resigning", async (page, server) => {
  await open(page, server);
  await type(page, "nf3");
  await usersTurn(page, 2);
  const moves = await movesShown(page);
  await press(page, "Hint");
  await sees(page, ".arrow.hint");
  await press(page, "To the start");
  await pieceOn(page, "g1", "wn");
  await page.keyboard.press("ArrowRight");
  await pieceOn(page, "f3", "wn");
  assert.deepEqual(await marked(page, "last"), ["f3", "g1"]);
  const [left] = await centreOf(page, "a1");
  await press(page, "Flip the board");
  assert.equal((await centreOf(page, "h8"))[0], left);

  await page.reload();
  await usersTurn(page, 2);
  assert.deepEqual(await movesShown(page), moves);
  await press(page, "Offer a draw");
  await sees(page, ".notice", "declines");
  await press(page, "Resign");
  await press(page, "Resign");
  await page.reload();
  await sees(page, ".headline", "You resigned. Black wins.");
});

test("a clock survives a reload, and a flag ends the game", async (page, server) => {
  await page.clock.install();
  await open(page, server, { clock: "3+2" });
  await click(page, "e2e4");
  await usersTurn(page, 2);
  await page.clock.fastForward("02:05");
  await page.reload();
  await sees(page, ".to-move .clock", /^0:[2-5]\d$/);
  await page.clock.fastForward("01:00");
  await sees(page, ".headline", "Time ran out. Black wins.");
});

test("PGN goes out and comes in, with its tags as text", async (page, server) => {
  await open(page, server);
  const name = 'Réti <img src=x onerror="x()">';
  const games = `[White "A"]\r\n\r\n1. d4 *\r\n\r\n[White ${JSON.stringify(name)}]\r\n\r\n1. Nf3 {!} d5 *`;
  await loadPgn(page, Buffer.from(games, "latin1"));
  await page.locator(".game-choices button", { hasText: name }).click();
  await sees(page, ".panel .notice", name);
  assert.equal(await page.locator("img").count(), 0);
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Save PGN")]);
  const saved = await readFile(await download.path(), "utf8");
  assert.ok(
    saved.includes(`[White ${JSON.stringify(name)}]`) && saved.includes("1. Nf3 d5 *"),
    saved,
  );
  await loadPgn(page, gzipSync("1. e4 e5\n2. Ke3"));
  await sees(page, "dialog .notice", "line 2: skipped game 1: 'Ke3' is not a legal move");
});

test(
  "a move shows before the server has heard of it, and outlasts its silence",
  async (page, server) => {
    await open(page, server);
    await page.route("**/api/*", (route) => route.abort());
    await drag(page, "d2d4");
    await pieceOn(page, "d4", "wp");
    await sees(page, ".trouble", "does not answer");
    await page.unrouteAll();
    await press(page, "Try again");
    await usersTurn(page, 2);
    assert.equal((await movesShown(page))[0], "d4");
  },
  { expectsErrors: true },
);

test("by keyboard alone", async (page, server) => {
  await open(page, server);
  const focusIs = (selector) =>
    page.evaluate((wanted) => document.activeElement.matches(wanted), selector);
  const tabTo = async (selector) => {
    for (let presses = 0; !(await focusIs(selector)); ++presses) {
      assert.ok(presses < 40, `Tab never reaches ${selector}`);
      await page.keyboard.press("Tab");
    }
  };
  await tabTo(".squares button");
  for (const key of ["ArrowLeft", "Enter", "ArrowUp", "ArrowUp", "Enter"])
    await page.keyboard.press(key);
  await usersTurn(page, 2);
  assert.ok(await focusIs('[aria-label="d4, White pawn"]'));
  await tabTo("[name=move]");
  await page.keyboard.type("Nf3\n");
  await usersTurn(page, 4);
  await tabTo('[data-key="play.take_back"]');
  await page.keyboard.press("Enter");
  await pieceOn(page, "g1", "wn");
  assert.ok(await focusIs('[data-key="play.take_back"]'));
});

test(
  "by touch on a phone, with animations",
  async (page, server) => {
    await open(page, server);
    for (const square of ["g1", "f3"])
      await page.touchscreen.tap(...(await centreOf(page, square)));
    await usersTurn(page, 2);
    const touch = await page.context().newCDPSession(page);
    for (const [type, square] of [
      ["touchStart", "b1"],
      ["touchMove", "b2"],
      ["touchMove", "c3"],
      ["touchEnd"],
    ]) {
      const [x, y] = square ? await centreOf(page, square) : [];
      await touch.send("Input.dispatchTouchEvent", { type, touchPoints: square ? [{ x, y }] : [] });
    }
    await usersTurn(page, 4);
    const moves = await movesShown(page);
    assert.deepEqual([moves[0], moves[2]], ["Nf3", "Nc3"]);
  },
  { ...PHONE, reducedMotion: "no-preference" },
);
