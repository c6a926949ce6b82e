// Runs the built program and a real Chromium, as a user would.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { promisify } from "node:util";

import axe from "axe-core";
import { chromium } from "playwright-core";

const BUILD = process.env.SHAHMAT_BUILD ?? join(import.meta.dirname, "../../../build");
const SHAHMAT = join(BUILD, "bin/shahmat");
const BROWSER =
  process.env.SHAHMAT_CHROMIUM ??
  ["chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => process.env.PATH.split(":").map((folder) => join(folder, name)))
    .find(existsSync);
const QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"];
process.env.CUDA_VISIBLE_DEVICES = "";

export const PHONE = { viewport: { width: 390, height: 720 }, hasTouch: true, isMobile: true };
export const scratch = mkdtempSync(join(tmpdir(), "shahmat-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export const shahmat = (...words) => promisify(execFile)(SHAHMAT, words, { cwd: scratch });

export async function serve(...flags) {
  const port = flags.some((flag) => flag.startsWith("--port")) ? [] : ["--port=0"];
  const options = { cwd: scratch, stdio: ["ignore", "pipe", "ignore"] };
  const program = spawn(SHAHMAT, ["play", "--seed=1", ...port, ...flags], options);
  const [url] = await once(createInterface(program.stdout), "line");
  const api = async (path, body) => {
    const request = body && { method: "POST", body: JSON.stringify(body) };
    return (await fetch(new URL(`api/${path}`, url), request)).json();
  };
  const ended = once(program, "exit");
  const stop = (signal) => {
    program.kill(signal);
    return ended;
  };
  return { url, api, program, stop };
}

/** Returns a `test` whose body gets a page. Any error of the page, or outside request, fails it. */
export function browserTests(start = serve) {
  let starting, server, browser;
  before(async () => {
    if (!BROWSER) return;
    starting = Promise.all([start(), chromium.launch({ executablePath: BROWSER, args: QUIET })]);
    [server, browser] = await starting;
  });
  after(async () => {
    // If a filter leaves no test to run, nothing else waits for the start.
    await starting;
    server?.stop();
    await browser?.close();
  });
  const skip = !BROWSER && "Chromium is not installed; SHAHMAT_CHROMIUM may name it";
  return (name, body, { timeout = 240_000, ...options } = {}) =>
    test(name, { skip, timeout }, async () => {
      const viewport = { width: 1280, height: 800 };
      const context = await browser.newContext({
        viewport,
        reducedMotion: "reduce",
        locale: "en",
        ...options,
      });
      const faults = [];
      context.on("weberror", (error) => faults.push(error.error().stack));
      context.on(
        "console",
        (line) => /Content Security/.test(line.text()) && faults.push(line.text()),
      );
      context.on("request", (request) => {
        if (new URL(request.url()).hostname.replace("127.0.0.1", "")) faults.push(request.url());
      });
      try {
        context.setDefaultTimeout(Number(process.env.SHAHMAT_PATIENCE_MS ?? 60_000));
        await body(await context.newPage(), server);
        assert.deepEqual(faults, []);
      } finally {
        await context.close();
      }
    });
}

export async function centreOf(page, square) {
  const element = page.locator(`.squares [data-key="${square}"]`);
  const { x, y, width, height } = await element.boundingBox();
  return [x + width / 2, y + height / 2];
}

export async function click(page, uci) {
  for (const square of [uci.slice(0, 2), uci.slice(2, 4)])
    await page.mouse.click(...(await centreOf(page, square)));
  await promote(page, uci);
}

export async function drag(page, uci) {
  await page.mouse.move(...(await centreOf(page, uci.slice(0, 2))));
  await page.mouse.down();
  await page.mouse.move(...(await centreOf(page, uci.slice(2, 4))), { steps: 3 });
  await page.mouse.up();
  await promote(page, uci);
}

export async function tap(page, uci) {
  for (const square of [uci.slice(0, 2), uci.slice(2, 4)])
    await page.touchscreen.tap(...(await centreOf(page, square)));
  await promote(page, uci);
}

export async function swipe(page, uci) {
  const [[x, y], [endX, endY]] = [
    await centreOf(page, uci.slice(0, 2)),
    await centreOf(page, uci.slice(2, 4)),
  ];
  const touch = await page.context().newCDPSession(page);
  const send = (type, ...touchPoints) =>
    touch.send("Input.dispatchTouchEvent", { type, touchPoints });
  await send("touchStart", { x, y });
  await send("touchMove", { x: (x + endX) / 2, y: (y + endY) / 2 });
  await send("touchMove", { x: endX, y: endY });
  await send("touchEnd");
  await touch.detach();
  await promote(page, uci);
}

async function promote(page, uci) {
  if (uci[4]) await page.locator(".promotion button").nth("qrbn".indexOf(uci[4])).click();
}

export async function type(page, text) {
  await page.fill("[name=move]", text);
  await page.press("[name=move]", "Enter");
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).last().click();
/** By its text's key, which is the same in every language. */
export const control = (page, key) => page.locator(`[data-key="${key}"]:visible`).last();
export const gone = (page, selector) =>
  page.locator(selector).first().waitFor({ state: "detached" });
export const sees = (page, selector, hasText) =>
  page.locator(selector, { hasText }).first().waitFor();
export const pieceOn = (page, square, piece) =>
  page.locator(`g[data-square="${square}"][data-piece="${piece}"]`).first().waitFor();
export const marked = (page, mark) =>
  page.$$eval(`[data-marks~=${mark}]`, (all) => all.map((each) => each.dataset.key).sort());
export const movesShown = async (page) =>
  (await page.locator(".moves button").allTextContents()).map((text) =>
    text.replaceAll("\u00a0", " "),
  );
export const gameId = (page, table) =>
  page.evaluate((key) => JSON.parse(sessionStorage.getItem(key))?.id, `shahmat.${table}.game`);

/** Waits until `act` has put another game on the page. */
export async function replacing(page, table, act) {
  const before = await gameId(page, table);
  await act();
  await page.waitForFunction(
    ([key, id]) => JSON.parse(sessionStorage.getItem(key))?.id !== id,
    [`shahmat.${table}.game`, before],
  );
}

/** Waits until the user may move after at least so many plies. False if the game has ended. */
export async function usersTurn(page, plies = 0) {
  const state = await page.waitForFunction((least) => {
    const { state } = document.querySelector(".headline")?.dataset ?? {};
    const ready = state === "yours" && document.querySelectorAll(".moves button").length >= least;
    return (ready || state === "over") && state;
  }, plies);
  return (await state.jsonValue()) === "yours";
}

export async function newGame(page, { fen, ...choices }) {
  await control(page, "play.new_game").click();
  if (fen) choices.start = "fen";
  for (const [name, value] of Object.entries(choices))
    await page.selectOption(`dialog [name=${name}]`, value);
  if (fen) await page.fill("[name=fen]", fen);
  await replacing(page, "play", () => page.click("dialog .primary"));
  await usersTurn(page);
}

export async function openPlay(page, server, settings) {
  await page.goto(server.url);
  await usersTurn(page);
  if (settings) await newGame(page, settings);
}

export async function openAnalysis(page, server, pgn) {
  await page.goto(`${server.url}#/analyse`);
  await sees(page, ".analyse");
  if (pgn) await replacing(page, "analyse", () => loadPgn(page, pgn));
  await showPane(page, "moves");
}

/** On a screen that shows the analysis in panes. */
export async function showPane(page, name) {
  const tab = control(page, `analyse.pane_${name}`);
  if (await tab.count()) await tab.click();
}

export async function savedPgn(page, key = "pgn.save") {
  if (key === "pgn.save") await showPane(page, "game");
  const [download] = await Promise.all([page.waitForEvent("download"), control(page, key).click()]);
  return readFile(await download.path(), "utf8");
}

export const movetext = (pgn) => pgn.split("\n\n")[1].replaceAll("\n", " ");

export async function loadPgn(page, buffer) {
  await showPane(page, "game");
  await control(page, "pgn.load").click();
  await page.setInputFiles("[type=file]", {
    name: "a.pgn",
    mimeType: "text/plain",
    buffer: Buffer.from(buffer),
  });
}

export async function checkAccessibility(page) {
  await page.evaluate(axe.source);
  const { violations, passes } = await page.evaluate(() => window.axe.run());
  assert.ok(passes.length > 5);
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(
    serious.map(
      ({ id, nodes }) => `${page.url()} ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`,
    ),
    [],
  );
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth);
  assert.ok(overflow <= page.viewportSize().width, `${page.url()} is ${overflow} wide`);
}

export const OPERA_GAME = `[White "Morphy"] [Black "Duke of Brunswick and Count Isouard"]
1. e4 e5 2. Nf3 d6 3. d4 Bg4 4. dxe5 Bxf3 5. Qxf3 dxe5 6. Bc4 Nf6 7. Qb3 Qe7 8. Nc3 c6 9. Bg5 b5
10. Nxb5 cxb5 11. Bxb5+ Nbd7 12. O-O-O Rd8 13. Rxd7 Rxd7 14. Rd1 Qe6 15. Bxd7+ Nxd7 16. Qb8+ Nxb8
17. Rd8# 1-0`;
