import assert from "node:assert/strict";
import { join } from "node:path";

import {
  browserTests,
  click,
  openAnalysis,
  press,
  scratch,
  sees,
  serve,
  shahmat,
} from "./support.js";
import { tour } from "./tour.js";

const RUN = join(scratch, "<b>it's a run");
const train = (...budget) =>
  shahmat(
    "train",
    "--run",
    RUN,
    "--threads=1",
    "--seed=1",
    "--set=rating.time_share=0.2",
    ...budget,
  );

const test = browserTests(async () => {
  await train("--positions=100000");
  return serve("--run", RUN);
});

test("the dashboard shows a run, replays its games and offers its networks", async (page, server) => {
  const status = JSON.parse((await shahmat("status", "--run", RUN, "--json")).stdout);
  await page.goto(`${server.url}#/watch`);
  await sees(page, "h1", `${RUN}Finished`);
  await sees(page, ".figures dd", `${Math.round(Math.abs(status.elo))} ±`);
  assert.equal(await page.locator(".chart").count(), 6);
  for (const chart of await page.locator(".chart").all()) {
    await chart.locator(".u-series:nth-child(2) .u-value", { hasText: /\d/ }).waitFor();
  }
  await sees(page, ".openings td", /^1\.\s\S+ \S+ 2\./);
  await press(page, "Play through");
  await sees(page, ".replay .moves [aria-current]");

  await page.locator(".network-links a").last().click();
  await press(page, "Start");
  await sees(page, ".player", "Full strength");
  const asked = page.waitForResponse("**/api/search");
  await click(page, "e2e4");
  assert.equal((await (await asked).json()).network, "000001-0000000000.net");
});

test("the dashboard shows the networks that a run has grown through", async (page) => {
  const run = join(scratch, "grown");
  const ladder = ["--set=ladder.rungs=sparse width=192 at=5000", "--set=ladder.match=none"];
  await shahmat("train", "--run", run, "--threads=1", "--positions=30000", ...ladder);
  const server = await serve("--run", run);
  try {
    await page.goto(`${server.url}#/watch`);
    await sees(page, ".ladder tbody tr", /sparse 192\s*Took over/);
  } finally {
    await server.stop();
  }
});

test("a chart keeps its zoom, and the page finds a restarted server", async (page) => {
  let server = await serve("--run", RUN);
  try {
    await page.goto(`${server.url}#/watch`);
    await sees(page, ".figures .card", /on average[1-9]/);
    await sees(page, ".figures dt", /Elo at step \d/);
    const chart = page.locator(".chart").nth(1);
    const { x, y, width } = await chart.locator(".u-over").boundingBox();
    const picture = () => chart.locator("canvas").evaluate((canvas) => canvas.toDataURL());
    const whole = await picture();
    await page.mouse.move(x + width / 4, y + 20);
    await page.mouse.down();
    await page.mouse.move(x + width / 2, y + 20, { steps: 3 });
    await page.mouse.up();
    const zoomed = await picture();
    assert.notEqual(zoomed, whole);

    await server.stop();
    await sees(page, ".badge[data-state=unknown]", "Out of date");
    const polled = page.waitForResponse("**/api/run");
    server = await serve("--run", RUN, `--port=${new URL(server.url).port}`);
    await polled;
    await page.waitForResponse("**/api/run");
    await sees(page, ".badge", "Finished");
    assert.equal(await picture(), zoomed);
  } finally {
    await server.stop();
  }
});

test("a self-play game replaces an analysis only after asking, and keeps its result", async (page, server) => {
  await openAnalysis(page, server, "1. e4 (1. d4) *");
  await page.selectOption("[name=network]", "builtin");
  await page.getByRole("link", { name: "Watch" }).click();
  await page.selectOption("[name=game]", { index: 1 });
  await press(page, "Analyse the game");
  await press(page, "Cancel");
  await press(page, "Analyse the game");
  await press(page, "Go on");
  await sees(page, ".game-title", /Shahmat. · (1-0|0-1|½-½)/);
  await page.reload();
  assert.equal(await page.inputValue("[name=network]"), "builtin");
  await press(page, "Games");
  await page.click("[data-game]");
  await sees(page, ".variation", "d4");
});

for (const [index, [width, height]] of [
  [360, 560],
  [390, 720],
  [800, 360],
  [1280, 800],
].entries()) {
  for (const locale of ["en", "ug"]) {
    const isMobile = width < 1000;
    const colorScheme = (index % 2 === 0) === (locale === "en") ? "dark" : "light";
    test(
      `every page is accessible and fits: ${width}x${height}, ${locale}`,
      (page, server) => tour(page, server, locale),
      {
        ...{ locale, colorScheme, isMobile, hasTouch: isMobile, viewport: { width, height } },
      },
    );
  }
}

test("the dashboard follows a run while it trains", async (page, server) => {
  await page.goto(`${server.url}#/watch`);
  await sees(page, ".badge", "Finished");
  const analysis = await page.context().newPage();
  await openAnalysis(analysis, server);
  const training = train("--positions=0");
  try {
    await sees(page, ".badge", "Training");
    await sees(page, ".workers td", "000002");
    await analysis
      .locator('[name=network] [value^="000002"]')
      .first()
      .waitFor({ state: "attached" });
  } finally {
    training.child.kill();
    await training;
  }
  await sees(page, ".badge[data-state=stopped]", "Not running");
});
