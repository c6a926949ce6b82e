import { signal } from "@preact/signals";
import type { VNode } from "preact";

import { AnalysePage } from "./analyse/analyse_page.tsx";
import { PieceIcon, PieceSprite } from "./board/pieces.tsx";
import { away, info } from "./connection.ts";
import { storageRefused } from "./game/library.ts";
import { language, languageNames, setLanguage, t } from "./language.ts";
import { LearnPage } from "./learn/learn_page.tsx";
import { PlayPage } from "./play/play_page.tsx";
import { PAGES, route } from "./route.ts";
import { changeTheme, dark } from "./theme.ts";
import { Action, Select } from "./ui/controls.tsx";
import { Dialogs } from "./ui/dialog.tsx";
import { WatchPage } from "./watch/watch_page.tsx";

const VIEWS = { play: PlayPage, learn: LearnPage, analyse: AnalysePage, watch: WatchPage };

/** An error that nothing else has explained. */
export const fault = signal<string>();
const knowsOfStorage = signal(false);

function Header(): VNode {
  return (
    <header>
      <span class="brand">
        <PieceIcon color="white" piece="knight" />
        {t("app.name")}
      </span>
      <nav>
        {PAGES.map((name) => (
          <a href={`#/${name}`} aria-current={name === route.value.page ? "page" : undefined}>
            {t(`page.${name}`)}
          </a>
        ))}
      </nav>
      <Select
        name="language"
        label={t("app.language")}
        options={languageNames()}
        value={language()}
        choose={setLanguage}
      />
      <Action label={dark.value ? "app.light" : "app.dark"} act={changeTheme}>
        <span class="half-moon" />
      </Action>
    </header>
  );
}

function Trouble(): VNode {
  return (
    <div class="trouble" role="alert">
      {away.value && <p>{t(`app.${away.value}`)}</p>}
      {storageRefused.value && !knowsOfStorage.value && (
        <p>
          {t("app.no_storage")}
          <Action label="app.close" act={() => (knowsOfStorage.value = true)} />
        </p>
      )}
      {fault.value && (
        <p>
          <bdi>{fault.value}</bdi>
          <Action label="app.close" act={() => (fault.value = undefined)} />
        </p>
      )}
    </div>
  );
}

export function App(): VNode {
  const View = VIEWS[route.value.page];
  return (
    <div class="app">
      <PieceSprite />
      <Header />
      <Trouble />
      {info.value && <View />}
      <footer>
        <span>{t("language.credit")}</span>
        <a href="licences.txt">{t("app.licences")}</a>
      </footer>
      <Dialogs />
    </div>
  );
}
