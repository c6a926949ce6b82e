import assert from "node:assert/strict";

import {
  browserTests,
  centreOf,
  click,
  control,
  drag,
  gone,
  marked,
  movesShown,
  newGame,
  openPlay as open,
  pieceOn,
  press,
  sees,
  type,
  usersTurn,
} from "./support.js";

const test = browserTests();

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
  await newGame(page, { fen: "1r2k2r/pppppppp/8/8/8/8/PPPPPPPP/1R2K2R w HBhb -" });
  await click(page, "e1c1");
  await sees(page, ".moves button", "O-O-O");
});

test("New game remembers its choices, and a rematch changes sides", async (page, server) => {
  await open(page, server);
  await sees(page, ".player.top", "Level 1 · Built in");
  await newGame(page, { start: "chess960", level: "1" });
  const backRank = () =>
    page.$$eval("g[data-square$='1']", (all) =>
      all.map((each) => each.dataset.square + each.dataset.piece).sort(),
    );
  const array = await backRank();
  await press(page, "Resign");
  await press(page, "Resign");
  await page.route("**/api/search", () => {});
  await press(page, "Rematch");
  await sees(page, ".headline", "thinking");
  await sees(page, ".player.top.to-move", "Level 2");
  assert.deepEqual(await backRank(), array);
  await page.reload();
  await press(page, "New game");
  assert.equal(await page.inputValue("[name=start]"), "chess960");
});

test("a message goes with its cause, and a press outlasts the engine's move", async (page, server) => {
  await open(page, server);
  const held = Promise.withResolvers();
  await page.route("**/api/search", (route) => held.promise.then(() => route.continue()));
  await click(page, "e2e4");
  await click(page, "d2d4");
  await sees(page, ".notice", "Wait for");
  await control(page, "play.new_game").hover();
  await page.mouse.down();
  held.resolve();
  await usersTurn(page, 2);
  assert.equal(await page.textContent(".notice"), "");
  await page.mouse.up();
  await press(page, "Cancel");
  for (const [cause, said, cure] of [
    [
      async () => {
        await press(page, "To the start");
        await click(page, "d2d4");
      },
      "earlier move",
      () => press(page, "To the last move"),
    ],
    [() => press(page, "Hint"), "would play", () => click(page, "g1f3")],
    [() => press(page, "Offer a draw"), "declines", () => press(page, "Take back")],
  ]) {
    await usersTurn(page);
    await cause();
    await sees(page, ".notice", said);
    await cure();
    await gone(page, ".notice:not(:empty), .arrow");
  }
});

test("a draw offer goes by the move number and the position", async (page, server) => {
  for (const [fen, said] of [
    ["8/1r3pk1/6p1/7p/7P/6P1/R4PK1/8 w - - 0 1", "until move 11"],
    ["8/5pk1/6p1/7p/7P/6P1/5PK1/8 w - - 0 40", "agreed"],
    ["7k/8/8/8/8/8/8/KQQ5 w - - 0 60", "agreed"],
    ["5qqk/8/8/8/8/8/8/K7 w - - 0 60", "declines the draw"],
  ]) {
    await open(page, server, { fen });
    await press(page, "Offer a draw");
    await sees(page, ".status", said);
  }
});

test("an illegal move and a bad FEN say why", async (page, server) => {
  await open(page, server, { fen: "4rrk1/8/8/3pP3/8/8/4N3/4K2R w K - 0 9" });
  for (const [how, move, why] of [
    [drag, "e1g1", "path is attacked"],
    [click, "e5d6", "chance for en passant has passed"],
    [type, "Kf2", "would be in check"],
    [type, "hello", "not a move"],
    [click, "e1h1", "path is attacked"],
    [drag, "e1c1", "no rook"],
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
  assert.equal((await centreOf(page, "h8"))[0], left);
  await press(page, "Offer a draw");
  await sees(page, ".notice", "declines");
  await press(page, "Resign");
  await press(page, "Resign");
  await page.reload();
  await sees(page, ".headline", "You resigned. Black wins.");
});

test("clocks survive a reload, a flag ends the game, and Take back restores them", async (page, server) => {
  await page.clock.install();
  await open(page, server, { clock: "3+2" });
  const usersClock = (time) => sees(page, ".player.bottom .clock", time);
  // A request that is under way while time leaps has timed out, and that time is not charged.
  const spendUntil = async (step, isEnough) => {
    while (!isEnough(await page.textContent(".player.bottom .clock"))) {
      await page.clock.fastForward(step);
      await page.waitForTimeout(200);
    }
  };
  await click(page, "e2e4");
  await usersTurn(page, 2);
  await spendUntil("01:10", (left) => left < "2");
  await page.reload();
  await usersClock(/^1:\d\d$/);
  await usersTurn(page, 2);
  await click(page, "g1f3");
  await usersTurn(page, 4);
  await spendUntil("01:00", (left) => left === "0:00.0");
  await sees(page, ".headline", "Time ran out. Black wins.");
  await page.reload();
  await usersClock("0:00.0");

  await press(page, "Take back");
  assert.ok(await usersTurn(page));
  assert.equal((await movesShown(page)).length, 2);
  await usersClock(/^(3:00|2:5\d)$/);
  await sees(page, ".player.top .clock", "3:00");
});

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
