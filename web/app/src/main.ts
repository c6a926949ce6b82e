import "./styles/base.css";
import "./styles/board.css";
import "./styles/game.css";
import "./styles/learn.css";
import "./styles/watch.css";

import { analysePage } from "./analyse/analyse_page.ts";
import { api, ApiError, Unreachable } from "./api.ts";
import { installPieces } from "./board/pieces.ts";
import { button, fill, h } from "./dom.ts";
import { applyLook, footer, header, type PageName } from "./frame.ts";
import { t } from "./language.ts";
import { learnPage } from "./learn/learn_page.ts";
import type { Page } from "./page.ts";
import { playPage } from "./play/play_page.ts";
import { Latest } from "./tasks.ts";
import { adoptToken } from "./token.ts";
import { watchPage } from "./watch/watch_page.ts";

const pages: Record<PageName, Page> = {
  play: playPage,
  learn: learnPage,
  analyse: analysePage,
  watch: watchPage,
};
const visits = new Latest(new AbortController().signal);
const app = h("div", { class: "app" });
const trouble = h("div", { class: "trouble", role: "alert" });

async function show(): Promise<void> {
  const signal = visits.next();
  const [path = "", query] = location.hash.replace(/^#\/?/, "").split("?");
  const [wanted = "", detail = ""] = path.split("/");
  const name = Object.hasOwn(pages, wanted) ? (wanted as PageName) : "play";
  const root = h("main", { class: name });
  applyLook();
  document.title = `${t(`page.${name}`)} · ${t("app.name")}`;
  fill(trouble);
  fill(app, header(name, show), trouble, root, footer());
  const info = await api.info(signal);
  await pages[name]({ root, info, detail, query: new URLSearchParams(query), signal });
}

function explain(error: Error): string {
  if (error instanceof Unreachable) return t("app.unreachable");
  return error instanceof ApiError && error.status === 401 ? t("app.token") : error.message;
}

// Every page keeps its state in storage, so showing it anew picks up where it failed.
addEventListener("unhandledrejection", (event) => {
  const error = event.reason as Error;
  if (error.name === "AbortError") return event.preventDefault();
  fill(trouble, h("p", { dir: "auto" }, explain(error)), button(t("app.retry"), show));
});
addEventListener("hashchange", () => {
  scrollTo(0, 0);
  void show();
});

adoptToken();
installPieces();
document.body.append(app);
void show();
