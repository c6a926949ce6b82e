// Visits every page and dialog, and checks that what belongs together is in view together.
import assert from "node:assert/strict";
import { join } from "node:path";

import {
  checkAccessibility,
  click,
  control,
  loadPgn,
  newGame,
  openAnalysis,
  openPlay,
  OPERA_GAME,
  sees,
  showPane,
  tap,
  usersTurn,
} from "./support.js";

const ANNOTATED = OPERA_GAME.replace(
  "Bg4",
  "Bg4 {Black gives up the bishop pair.} (3... exd4 4. Nxd4 (4. Qxd4) Nf6)",
);

/** Whole, and with nothing over it or cutting it off. */
function isInView(element) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const middle = (left + right) / 2;
  const points = [
    [middle, top + 2],
    [middle, bottom - 2],
    [left + 2, (top + bottom) / 2],
    [right - 2, (top + bottom) / 2],
  ];
  return points.every((point) => element.contains(document.elementFromPoint(...point)));
}

// The same for every tour, and most of its time.
const reviews = new Map();

export async function tour(page, server, locale) {
  await page.route("**/api/review", async (route) => {
    const body = route.request().postData();
    if (!reviews.has(body)) reviews.set(body, await server.api("review", JSON.parse(body)));
    await route.fulfill({ json: reviews.get(body) });
  });
  const { width } = page.viewportSize();
  const move = width < 1000 ? tap : click;
  const look = async (name, ...together) => {
    const folder = process.env.SHAHMAT_SCREENSHOTS;
    if (folder)
      await page.screenshot({
        path: join(folder, `${width}-${locale}-${name}.png`),
        fullPage: true,
      });
    for (const selector of together)
      assert.ok(
        await page.locator(selector).last().evaluate(isInView),
        `${name}: ${selector} is not in view`,
      );
    await checkAccessibility(page);
  };

  await openPlay(page, server);
  await newGame(page, { clock: "10+0" });
  await move(page, "e2e4");
  await usersTurn(page, 2);
  await move(page, "d2d5");
  await sees(page, ".notice[data-tone=bad]");
  await look(
    "play",
    ".board",
    ".notice",
    ".player.top",
    ".player.bottom",
    '[data-key="play.take_back"]',
  );
  await control(page, "play.new_game").click();
  await look("new-game", "dialog .primary");
  await page.keyboard.press("Escape");

  await page.goto(`${server.url}#/learn`);
  await sees(page, ".lesson");
  await look("learn");
  await page.goto(`${server.url}#/learn/castling`);
  await sees(page, ".rule p");
  await look("rule", ".rule p");
  await page.goto(`${server.url}#/learn/draws/1`);
  await sees(page, ".task[data-state=open]");
  await move(page, "g5h6");
  await sees(page, ".task[data-state=missed]");
  await look("miss", ".task", ".board", ".notice", ".actions .primary");

  await openAnalysis(page, server);
  await loadPgn(page, `${ANNOTATED}\n\n[Event "Hastings"] [Date "1895.08.17"] 1. e4 e5 *`);
  await sees(page, "[data-game]");
  await look("games", '[data-key="app.close"]');
  await page.click(".from-file [data-game]");
  await sees(page, ".graph[aria-busy=false]:has(.dot)");
  await control(page, "analyse.next_mistake").click();
  if (width > 1000) await sees(page, ".lines button");
  await look("analyse", ".board", ".graph", ".steps", ".better");
  for (const pane of width < 1000 ? ["engine", "review", "game"] : []) {
    await showPane(page, pane);
    if (pane === "engine") await sees(page, ".lines button");
    await look(pane, ".board", ".graph", ".steps");
  }
  await control(page, "setup.title").click();
  await sees(page, ".palette");
  await look("setup", ".board", ".palette", ".actions .primary");

  await page.goto(`${server.url}#/watch`);
  await sees(page, ".watch:has(.first-moves) .moves button");
  await look("watch");
  const openings = await page.locator(".openings table").boundingBox();
  assert.ok(openings.x >= 0 && openings.x + openings.width <= width);
  await page.locator(".replay h2").evaluate((heading) => heading.scrollIntoView());
  assert.ok(
    (await page.locator(".steps").evaluate(isInView)) &&
      (await page.locator(".board").evaluate(isInView)),
  );
}
