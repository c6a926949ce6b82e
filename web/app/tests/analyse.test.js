import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";

import {
  browserTests,
  click,
  loadPgn,
  movesShown,
  pieceOn,
  press,
  sees,
  serve,
  type,
  usersTurn,
} from "./support.js";

const test = browserTests();

test("lines, chances, arrows, a marked blunder and a variation", async (page, server) => {
  await page.goto(`${server.url}#/analyse`);
  for (const selector of [".arrow.prior", ".arrow.visits", ".lines button:nth-child(3)"])
    await sees(page, selector);
  await loadPgn(page, "1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7# 1-0");
  await sees(page, ".summary", "Checkmate");
  await sees(page, ".moves .blunder", "Nf6??");
  await sees(page, ".graph[aria-busy=false]");

  await press(page, "One move back");
  await sees(page, ".lines button", "#14. Qxf7#");
  await sees(page, '.chances[aria-label^="White wins 100%"]');
  await click(page, "h5e5");
  await sees(page, ".moves button", "Qxe5+");
  await press(page, "Back to the game");
  await page.reload();
  await sees(page, ".lines button", "Qxf7#");
  assert.equal((await movesShown(page)).at(-1), "Qxf7#");
  await page.locator(".graph .u-over").click({ position: { x: 1, y: 20 } });
  await pieceOn(page, "e2", "wp");
});

test("twenty tabs all get answers, and closing them ends their searches", async (page, server) => {
  const tabs = [];
  // Each is opened before any searches, so that the test's time goes to what it is about.
  for (let count = 0; count < 20; ++count) {
    tabs.push(await page.context().newPage());
    await tabs.at(-1).goto(`${server.url}#/watch`);
  }
  await page.goto(server.url);
  await Promise.all(tabs.map((tab) => tab.evaluate(() => (location.hash = "#/analyse"))));
  await Promise.all(
    tabs.map((tab) => tab.locator(".lines button").first().waitFor({ timeout: 120_000 })),
  );
  await type(page, "e4");
  await usersTurn(page, 2);

  const abandoned = tabs[0].evaluate(() =>
    fetch("api/search", { method: "POST", body: '{"movetime":60000}' }),
  );
  abandoned.catch(() => {});
  await Promise.all(tabs.slice(1).map((tab) => tab.close()));
  await tabs[0].evaluate(() => (location.hash = "#/watch"));
  const untilSearches = async (count) => {
    for (let tries = 0; (await server.api("info")).searches !== count; await setTimeout(50))
      assert.ok(++tries < 600, `never ${count} searches`);
  };
  await untilSearches(1);
  await tabs[0].close();
  await untilSearches(0);
});

test(
  "the printed address carries the token, which no other port is sent",
  async (page) => {
    const guarded = await serve("--token=open-sesame");
    const bookmark = new URL("/", guarded.url).href;
    try {
      await page.goto(bookmark);
      await sees(page, ".trouble", "token");
      await page.goto(guarded.url);
      assert.ok(await usersTurn(page));
      assert.ok(!page.url().includes("sesame"));
      assert.deepEqual(await page.context().cookies(), []);
      const tab = await page.context().newPage();
      await tab.goto(bookmark);
      assert.ok(await usersTurn(tab));
    } finally {
      guarded.stop();
    }
  },
  { expectsErrors: true },
);
