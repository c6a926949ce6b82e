import assert from "node:assert/strict";

import {
  browserTests,
  centreOf,
  control,
  movesShown,
  openAnalysis,
  openPlay,
  PHONE,
  press,
  sees,
  swipe,
  tap,
  usersTurn,
} from "./support.js";

const test = browserTests();
const MOVING = { ...PHONE, reducedMotion: "no-preference" };

test(
  "taps and swipes make moves, and say nothing false",
  async (page, server) => {
    await openPlay(page, server);
    await page.evaluate(() => {
      const notice = document.querySelector(".notice");
      window.said = "";
      new MutationObserver(() => (window.said += notice.textContent)).observe(notice, {
        childList: true,
      });
    });
    await tap(page, "g1f3");
    await usersTurn(page, 2);
    await swipe(page, "b1c3");
    await usersTurn(page, 4);
    const moves = await movesShown(page);
    assert.deepEqual([moves[0], moves[2]], ["Nf3", "Nc3"]);
    assert.equal(await page.evaluate(() => window.said), "");
  },
  MOVING,
);

test(
  "no tap answers the promotion dialog that it brings up",
  async (page, server) => {
    await openAnalysis(page, server, "8/PPPPPPPP/8/8/k7/8/8/4K3 w - -");
    let covered = 0;
    for (const flips of [0, 1]) {
      if (flips) await control(page, "game.flip").tap();
      for (const file of "bdfg") {
        const point = await centreOf(page, `${file}8`);
        await (file === "d" ? swipe : tap)(page, `${file}7${file}8`);
        await sees(page, ".promotion");
        covered += await page.evaluate(
          (at) => Boolean(document.elementFromPoint(...at).closest(".promotion button")),
          point,
        );
        await page.getByRole("button", { name: "Cancel" }).tap();
        assert.deepEqual(await movesShown(page), []);
      }
    }
    assert.ok(covered > 0, "no choice lay under the finger");
    await tap(page, "g7g8r");
    await sees(page, ".moves button", "g8=R");
  },
  MOVING,
);

test(
  "a lesson begins with its rule, and can go back to it",
  async (page, server) => {
    await page.goto(`${server.url}#/learn/rook`);
    await sees(page, ".rule p", "any distance");
    assert.ok(await page.locator(".board").isHidden());
    await page.getByRole("button", { name: "To the exercises" }).tap();
    await sees(page, ".task[data-state=open]");
    await tap(page, "b1b5");
    await sees(page, ".notice[data-tone=good]");
    await press(page, "Rule");
    await sees(page, ".rule p", "any distance");
  },
  PHONE,
);
