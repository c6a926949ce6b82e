import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test as plainTest } from "node:test";

import { LESSONS } from "../src/learn/lessons.ts";
import { browserTests, centreOf, click, drag, marked, press, sees, usersTurn } from "./support.js";

const test = browserTests();
const folder = new URL("../src/languages/", import.meta.url);
const textsOf = (file) => JSON.parse(readFileSync(new URL(file, folder), "utf8"));
const english = textsOf("en.json");
const uyghur = textsOf("ug.json");

// Every other question's answer is no.
const ALLOWED = ["bishop_far", "castle_rook_attacked"];
const ENDINGS = {
  aim: "checkmate",
  mate_rooks: "checkmate",
  stalemate: "stalemate",
  material: "insufficient_material",
  repetition: "repetition",
  fifty: "fifty_moves",
  agreement: "agreement",
};

const task = (page, state, text) => sees(page, `.task[data-state=${state}]`, text);

plainTest("every language has every text, with the same blanks", () => {
  const blanks = (texts) =>
    Object.entries(texts).map(([key, text]) => [key, text.match(/\{\w+\}/g)?.sort()]);
  for (const file of readdirSync(folder)) assert.deepEqual(blanks(textsOf(file)), blanks(english));
  for (const { id, exercises } of LESSONS) {
    const keys = [
      `lesson.${id}`,
      `lesson.${id}.rule`,
      ...exercises.map((each) => `exercise.${each.id}`),
    ];
    for (const key of keys) assert.match(uyghur[key], /\p{Script=Arabic}/u, key);
  }
});

plainTest("no lesson speaks of check before one has explained it", () => {
  const rules = LESSONS.map(({ id }) => english[`lesson.${id}.rule`]);
  assert.match(
    rules.find((rule) => /\bcheck\b/.test(rule)),
    /attacked king is said to be in check/,
  );
});

test("every lesson is solved in turn, and the last leads to a game", async (page, server) => {
  await page.goto(`${server.url}#/learn`);
  await page.getByRole("link", { name: "Begin" }).click();
  for (const { id, steps } of LESSONS.flatMap((lesson) => lesson.exercises)) {
    for (const step of steps) {
      await task(page, "open", english[`exercise.${id}`]);
      if (step.offerDraw) await press(page, "Offer a draw");
      else if (step.question) await press(page, ALLOWED.includes(id) ? "Yes" : "No");
      else await (id === "drag" ? drag : click)(page, step.move ?? step.attempt);
      await sees(page, ".notice[data-tone=good]", english[`illegal.${step.reason}`]);
    }
    await task(page, "solved");
    if (ENDINGS[id]) await sees(page, ".notice", english[`ending.${ENDINGS[id]}`]);
    await page.locator(".actions .primary").click();
  }
  await usersTurn(page);
  await sees(page, ".player", "Level 1");
  await page.goto(`${server.url}#/learn`);
  await page.reload();
  await sees(page, ".lesson.done");
  assert.equal(await page.locator(".lesson.done").count(), LESSONS.length);
  await press(page, "Start the course again");
  await press(page, "Start the course again");
  await page.reload();
  await sees(page, ".course .primary", "Begin");
});

test("wrong answers are refused", async (page, server) => {
  const refused = async (why) => {
    await sees(page, ".notice[data-tone=bad]", why);
    await task(page, "open");
  };
  await page.goto(`${server.url}#/learn/checkmate`);
  await task(page, "open");
  await drag(page, "b1c2");
  await refused("A rook moves only");

  await page.goto(`${server.url}#/learn/queen`);
  await press(page, "Exercise 3");
  await press(page, "Yes");
  await refused("Not quite. Another piece is in the way.");
  assert.equal(await page.evaluate(() => localStorage.getItem("shahmat.solved")), null);
});

const arrows = (page, kind) =>
  page.$$eval(`.arrow.${kind}`, (all) => all.map((each) => each.dataset.move).sort());

test("a miss is explained on the board until the learner goes on", async (page, server) => {
  for (const [exercise, move, why, threats = [], culprits = []] of [
    ["checkmate/1", "a7a8", "way out", ["e8d7", "e8e7", "e8f7"]],
    ["checkmate/1", "b1b2", "not check"],
    ["checkmate/3", "h5e5", "capture the attacker", ["c6e5"]],
    ["checkmate/3", "c4f7", "way out", ["e8e7"]],
    ["draws/1", "g5h6", "gives check", [], ["h6"]],
    ["draws/1", "g5g4", "can still move", ["h8h7"]],
    ["draws/2", "g2f3", "still has the pawn", [], ["d5"]],
    ["draws/4", "a2a3", "pawn has moved", [], ["a3"]],
    ["start/1", "g1f3", "the pawn should move", [], ["f3"]],
    ["rook/1", "b1b3", "in one move"],
    ["promotion/1", "d7d8r", "become a queen"],
    ["castling/1", "e1f1", "two squares"],
    ["castling/3", "a2a3", "Try the one to the star"],
  ]) {
    await page.goto(`${server.url}#/learn`);
    await page.goto(`${server.url}#/learn/${exercise}`);
    await task(page, "open");
    await click(page, move);
    await task(page, "missed");
    await click(page, move.slice(2, 4) + "e1");
    await sees(page, ".notice[data-tone=bad]", why);
    assert.deepEqual(
      [await arrows(page, "threat"), await marked(page, "culprit")],
      [threats, culprits],
      move,
    );
    assert.equal(await page.locator(`g[data-square=${move.slice(0, 2)}]`).count(), 0);
    await press(page, "Try again");
    await sees(page, `g[data-square=${move.slice(0, 2)}]`);
    await task(page, "open");
  }
});

test("other right answers count, and Show me follows them", async (page, server) => {
  const shown = async () => {
    await sees(page, ".notice[data-tone=good]");
    assert.deepEqual(await arrows(page, "hint"), []);
    await press(page, "Show me");
    await sees(page, ".arrow.hint");
    return (await arrows(page, "hint"))[0];
  };
  for (const [exercise, first, second] of [
    ["start/1", "c2c3"],
    ["draws/3", "b1c3", "c3b1"],
    ["castling/5", "e1g1", "e1c1"],
  ]) {
    await page.goto(`${server.url}#/learn/${exercise}`);
    await task(page, "open");
    await press(page, "Show me");
    await click(page, first);
    const move = await shown();
    assert.equal(move, second ?? move);
    await click(page, move);
    await task(page, "solved");
  }
  const text = english["exercise.castle_rook_moved"];
  await press(page, "Dark colours");
  await page.selectOption("[name=language]", "ug");
  await task(page, "solved", uyghur["exercise.castle_rook_moved"]);
  await page.selectOption("[name=language]", "en");
  await page.reload();
  await task(page, "open", text);
});

test("Uyghur reads from right to left, but the board and the moves do not", async (page, server) => {
  await page.goto(`${server.url}#/learn/moving`);
  await page.getByLabel("Language").selectOption("ug");
  await page.reload();
  await task(page, "open", uyghur["exercise.click"]);
  assert.equal(await page.getAttribute("html", "dir"), "rtl");
  await sees(page, "footer", "Model-written");
  await page.waitForFunction(() => [...document.fonts].some(({ status }) => status === "loaded"));
  assert.ok((await centreOf(page, "a1"))[0] < (await centreOf(page, "h1"))[0]);
  await click(page, "a1b2");
  await sees(page, ".notice", uyghur["illegal.cannot_reach.rook"]);
  await click(page, "a1a5");
  await task(page, "solved");

  await page.getByRole("link", { name: uyghur["page.play"] }).click();
  await usersTurn(page);
  await drag(page, "e2e4");
  await usersTurn(page, 2);
  const [white, black] = await page.locator(".moves button").all();
  assert.ok((await white.boundingBox()).x < (await black.boundingBox()).x);
});
