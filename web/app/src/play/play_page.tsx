import type { VNode } from "preact";

import { analyse } from "../analyse/editing.ts";
import { opponent } from "../board/placement.ts";
import { FileActions, openOn } from "../game/file_actions.tsx";
import { fieldsAt, type Game, isOnMainLine, nodeAt, positionAt } from "../game/game.ts";
import { MoveEntry, type Turn, TurnBoard } from "../game/move_entry.tsx";
import { MoveList } from "../game/move_list.tsx";
import { hasMoves } from "../game/record.ts";
import { remarkOf } from "../game/remark.ts";
import { type Standing, useStanding } from "../game/standing.ts";
import { Steps } from "../game/steps.tsx";
import { playing } from "../game/table.ts";
import { turnAt } from "../game/table_turn.ts";
import { type Key, t } from "../language.ts";
import { hasBegun } from "../learn/progress.ts";
import { route } from "../route.ts";
import { useTask } from "../tasks.ts";
import { Action, Notice } from "../ui/controls.tsx";
import { confirm } from "../ui/dialog.tsx";
import {
  FIRST_SETTINGS,
  LEVELS,
  lossFor,
  type Match,
  matchOf,
  newMatch,
  outcomeText,
} from "./match.ts";
import { askForNewGame, playFrom } from "./new_game_dialog.tsx";
import { PlayerBar } from "./player_bar.tsx";
import { finish, hint, moveToTakeBack, offerDraw, oversee, play, takeBack } from "./referee.ts";

type State = "yours" | "waiting" | "over" | "foreign";

function stateOf(game: Game, standing: Standing | undefined): State {
  const match = matchOf(game);
  if (standing && game.result !== "*") return "over";
  if (!match) return "foreign";
  const isOpen = standing && !standing.ending;
  return isOpen && positionAt(game, game.end).turn === match.side ? "yours" : "waiting";
}

function Headline({ game, standing }: { game: Game; standing?: Standing }): VNode {
  const state = stateOf(game, standing);
  const last = nodeAt(game, game.end)?.move;
  const isEngines = game.result === "*" && positionAt(game, game.end).turn !== matchOf(game)?.side;
  const texts = {
    yours: t(positionAt(game, game.end).check ? "play.in_check" : "play.your_turn"),
    waiting: isEngines ? t("play.thinking") : "…",
    over: outcomeText(game.result, game.tags, standing?.ending ?? null),
    foreign: t("play.foreign"),
  };
  return (
    <h1 class="headline" aria-live="polite" data-state={state}>
      {state === "yours" && last && <span class="for-readers">{last.san}. </span>}
      {texts[state]}
    </h1>
  );
}

function objectionTo(game: Game, cursor: number): Key | undefined {
  const match = matchOf(game);
  if (game.result !== "*") return "play.over";
  if (!match) return "play.foreign";
  if (cursor !== game.end) return "play.looking_back";
  return positionAt(game, cursor).turn === match.side ? undefined : "play.wait";
}

function usersTurn(game: Game): Turn {
  const turn = turnAt(playing, game, (move) => play(game, move));
  const objection = objectionTo(game, playing.cursor.value);
  return objection ? { ...turn, object: () => turn.say(remarkOf(objection)) } : turn;
}

function MatchActions({ game, match, state }: { game: Game; match: Match; state: State }): VNode {
  const resign = async (): Promise<void> => {
    if (await confirm("play.resign_question", "play.resign"))
      finish(playing.game.peek() ?? game, lossFor(match.side));
  };
  const rematch = (): Promise<void> => {
    const start = { fen: game.start.fen, chess960: game.chess960 };
    return openOn(playing, newMatch({ ...match, side: opponent(match.side) }, start));
  };
  return (
    <>
      <Action
        label="play.take_back"
        enabled={Boolean(moveToTakeBack(game, match))}
        act={() => takeBack(game, match)}
      />
      <Action label="play.hint" enabled={state === "yours"} act={() => hint(game)} />
      <Action label="play.offer_draw" enabled={state === "yours"} act={() => offerDraw(game)} />
      {game.result === "*" ? (
        <Action label="play.resign" act={resign} />
      ) : (
        <Action label="play.rematch" act={rematch} />
      )}
    </>
  );
}

function GameInPlay({ game }: { game: Game }): VNode {
  useTask((signal) => oversee(game, signal), [game.id, game.end, game.result]);
  const [cursor, bottom, remark] = [
    playing.cursor.value,
    playing.bottom.value,
    playing.remark.value,
  ];
  // The analysis of this game may have made the line that was shown a variation.
  useTask(() => isOnMainLine(game, cursor) || playing.go(game.end), [game.end, cursor]);
  const standing = useStanding(fieldsAt(game, game.end));
  const match = matchOf(game);
  const turn = usersTurn(game);
  return (
    <main class="table play">
      <PlayerBar game={game} cursor={cursor} color={opponent(bottom)} place="top" />
      <TurnBoard
        turn={turn}
        bottom={bottom}
        last={nodeAt(game, cursor)?.move}
        arrows={remark?.arrows}
        culprits={remark?.culprits}
      />
      <PlayerBar game={game} cursor={cursor} color={bottom} place="bottom" />
      <div class="panel">
        <div class="status">
          <Headline game={game} standing={standing} />
          <Notice text={remark?.text()} tone={remark?.tone} />
        </div>
        <Steps table={playing} />
        <MoveList game={game} cursor={cursor} go={(id) => playing.go(id)} />
        <MoveEntry turn={turn} />
        <div class="actions of-game">
          {match ? (
            <MatchActions game={game} match={match} state={stateOf(game, standing)} />
          ) : (
            <Action label="play.from_here" act={() => playFrom(game, cursor)} />
          )}
          <Action label="play.analyse" act={() => analyse(playing)} />
          <Action label="play.new_game" primary act={askForNewGame} />
        </div>
        <div class="actions minor">
          <FileActions table={playing} />
        </div>
        {!hasBegun() && <a href="#/learn">{t("play.newcomer")}</a>}
      </div>
    </main>
  );
}

async function followLink(query: URLSearchParams): Promise<void> {
  await playing.restore(() => [newMatch(FIRST_SETTINGS)]);
  if (query.size === 0 || route.peek().query !== query) return;
  history.replaceState(null, "", "#/play");
  const network = query.get("network");
  if (network) await askForNewGame({ network, level: LEVELS.length - 1 });
  if (!query.has("first")) return;
  const { record } = playing;
  const isUnderWay = record?.result === "*" && hasMoves(record);
  if (!isUnderWay || (await confirm("games.replace_game", "games.replace", "games.stays")))
    await openOn(playing, newMatch(FIRST_SETTINGS));
}

export function PlayPage(): VNode {
  const { query } = route.value;
  useTask(() => followLink(query), [query]);
  const game = playing.game.value;
  return game ? <GameInPlay game={game} /> : <main />;
}
