import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";

import {
  browserTests,
  click,
  drag,
  gone,
  movesShown,
  openPlay,
  pieceOn,
  sees,
  serve,
  type,
  usersTurn,
} from "./support.js";

const test = browserTests();

test("the clocks stand still while the server is away, and the game goes on by itself", async (page) => {
  let server = await serve();
  const again = async () => (server = await serve(`--port=${new URL(server.url).port}`));
  const clocks = () => page.locator(".clock").allTextContents();
  const standStill = async () => {
    await sees(page, ".trouble", "does not answer");
    await page.clock.runFor(300);
    const before = await clocks();
    await page.clock.fastForward("10:00");
    await page.clock.runFor(1500);
    assert.deepEqual(await clocks(), before);
    assert.ok(
      before.every((left) => /^[23]:/.test(left)),
      String(before),
    );
  };
  try {
    await page.clock.install();
    await openPlay(page, server, { clock: "3+2" });
    await click(page, "e2e4");
    await usersTurn(page, 2);
    await server.stop("SIGKILL");
    await standStill();
    await drag(page, "g1f3");
    await pieceOn(page, "f3", "wn");
    await standStill();
    await again();
    assert.ok(await usersTurn(page, 4));
    await gone(page, ".trouble p");

    // One that hangs, while it is to move.
    await page.route(
      "**/api/search",
      (route) => {
        server.program.kill("SIGSTOP");
        return route.continue();
      },
      { times: 1 },
    );
    await click(page, "b1c3");
    await standStill();
    server.program.kill("SIGCONT");
    assert.ok(await usersTurn(page, 6));
    assert.deepEqual(
      (await movesShown(page)).filter((_, ply) => ply % 2 === 0),
      ["e4", "Nf3", "Nc3"],
    );
  } finally {
    await server.stop("SIGKILL");
  }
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

test("the printed address carries the token, which no other port is sent", async (page) => {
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
});
