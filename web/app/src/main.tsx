import "./styles/base.css";
import "./styles/frame.css";
import "./styles/board.css";
import "./styles/table.css";
import "./styles/moves.css";
import "./styles/play.css";
import "./styles/analyse.css";
import "./styles/learn.css";
import "./styles/watch.css";

import { effect } from "@preact/signals";
import { render } from "preact";

import { keepInTouch } from "./connection.ts";
import { App, fault } from "./frame.tsx";
import { migrateStoredGames } from "./game/migration.ts";
import { language, t } from "./language.ts";
import { route } from "./route.ts";
import { adoptToken } from "./token.ts";

addEventListener("unhandledrejection", (event) => {
  const error = event.reason as Error;
  if (error.name === "AbortError") event.preventDefault();
  else fault.value = error.message;
});

effect(() => {
  document.documentElement.lang = language();
  document.documentElement.dir = t("language.direction");
  document.title = `${t(`page.${route.value.page}`)} · ${t("app.name")}`;
});

adoptToken();
migrateStoredGames();
void keepInTouch();
render(<App />, document.body.appendChild(document.createElement("div")));
