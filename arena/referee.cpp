#include "arena/referee.h"

#include "engine/notation/move_text.h"

namespace shahmat {
namespace {

constexpr int kMateCentipawns = 1000000;

const char* name_of(Color color) { return color == White ? "White" : "Black"; }

// As chess sites judge it: a king alone cannot, and nor can one minor piece against a king alone.
bool could_mate(const Position& position, Color color) {
  return several(position.pieces(color)) && !position.has_insufficient_material();
}

}  // namespace

Referee::Referee(const Game& opening, Player& first, Player& second, Color first_player,
                 GameRules rules)
    : rules_(std::move(rules)),
      players_(first_player == White ? std::array{&first, &second} : std::array{&second, &first}),
      played_{.game = opening,
              .chess960 = rules_.chess960 || opening.start().needs_chess960(),
              .outcome = {first_player}} {
  for (const Color color : {White, Black}) {
    if (const auto& control = players_[color]->limit().clock) clocks_[color] = control->start();
  }
}

LeafRequest Referee::play_turn() {
  Color acting = White;
  try {
    if (!thinking_ && played_.turns.empty()) {
      for (const Color color : {White, Black}) players_[acting = color]->new_game(played_.chess960);
    }
    const Stopwatch& thinking = thinking_ ? *thinking_ : thinking_.emplace();
    Player& mover = *players_[acting = played_.game.position().mover()];
    LeafRequest request = mover.think(played_.game, clocks_);
    request.evaluator = acting == played_.outcome.first_player ? 0 : 1;
    if (!request.leaves.empty()) return request;
    const PlayerMove chosen = mover.choose_move(played_.game, clocks_);
    take_move(acting, chosen, thinking.seconds());
  } catch (const Forfeit& forfeit) {
    end(loss_for(acting), Ending::Forfeit, concat(name_of(acting), " forfeits: ", forfeit.what()));
  }
  thinking_.reset();
  return {};
}

void Referee::take_move(Color mover, const PlayerMove& chosen, double seconds) {
  Game& game = played_.game;
  std::optional<Clock>& clock = clocks_[mover];
  if (const auto& control = players_[mover]->limit().clock; control && clock) {
    played_.flag_fell = seconds > clock->remaining + rules_.margin_seconds;
    if (played_.flag_fell) {
      const bool lost = could_mate(game.position(), ~mover);
      end(lost ? loss_for(mover) : Result::Draw, Ending::Forfeit,
          concat(name_of(mover), " ran out of time", lost ? "" : ", but cannot be mated"));
      return;
    }
    control->charge(*clock, seconds);
  }

  game.play(chosen.move);
  played_.turns.push_back({chosen, seconds});
  if (game.ending() == Ending::None) {
    adjudicate();
  } else {
    end(game.result(), game.ending());
  }
}

// Whether `hold` is true of both players' last scores, in centipawns for the side to move.
bool Referee::last_scores(int moves, const std::function<bool(int)>& hold) const {
  if (std::ssize(played_.turns) < 2 * moves) return false;
  int sign = -1;
  for (auto turn = played_.turns.rbegin(); turn != played_.turns.rbegin() + 2 * moves; ++turn) {
    const std::optional<Score>& score = turn->chosen.score;
    if (!score) return false;
    const int mate = std::clamp(score->mate, -1, 1);
    if (!hold(sign * (mate != 0 ? mate * kMateCentipawns : score->centipawns))) return false;
    sign = -sign;
  }
  return true;
}

void Referee::adjudicate() {
  const Adjudication& rules = rules_.adjudication;
  const Position& position = played_.game.position();
  const auto decide = [&](int value, const char* reason) {
    const Result decisive = loss_for(value > 0 ? ~position.mover() : position.mover());
    if (!is_over()) end(value == 0 ? Result::Draw : decisive, Ending::Adjudication, reason);
  };
  if (rules.tablebase && position.halfmove_clock() == 0) {
    if (const auto value = rules.tablebase->value(position))
      decide(*value, "adjudicated by the tablebases");
  }
  if (const auto win = rules.win) {
    for (const int side : {1, -1}) {
      if (last_scores(win->moves, [&](int score) { return side * score >= win->centipawns; }))
        decide(side, "adjudicated: both see a win");
    }
  }
  if (const auto draw = rules.draw; draw && position.move_number() >= draw->from_move) {
    if (last_scores(draw->moves, [&](int score) { return std::abs(score) <= draw->centipawns; }))
      decide(0, "adjudicated: both see a draw");
  }
  const size_t most_turns = rules.most_moves ? 2 * *rules.most_moves : kMaxGamePlies;
  if (!is_over() && played_.turns.size() >= most_turns) end(Result::Draw, Ending::LengthLimit);
}

void Referee::end(Result result, Ending ending, std::string reason) {
  GameOutcome& outcome = played_.outcome;
  uint64_t fingerprint = derive_seed(played_.game.start().key(), outcome.first_player);
  for (const Move move : played_.game.moves()) fingerprint = derive_seed(fingerprint, move.bits());
  outcome = {outcome.first_player, result, ending, std::move(reason), fingerprint};
}

}  // namespace shahmat
