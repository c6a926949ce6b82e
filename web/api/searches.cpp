#include "web/api/searches.h"

#include <algorithm>

#include "engine/board/movegen.h"
#include "engine/notation/move_text.h"
#include "engine/play/review.h"
#include "engine/play/strength_limit.h"

namespace shahmat::web {
namespace {

constexpr double kDefaultSeconds = 1;
// The way to the browser and back, and its drawing of the move.
constexpr double kOverheadSeconds = 0.1;
constexpr double kMostClockMilliseconds = 24 * 3600 * 1000;

class Seat {
 public:
  explicit Seat(std::atomic<int>& taken) : taken_(taken) {
    if (++taken_ <= Searches::kMostAtOnce) return;
    --taken_;
    throw Busy("there are ", Searches::kMostAtOnce, " searches under way already");
  }
  Seat(const Seat&) = delete;
  Seat& operator=(const Seat&) = delete;
  ~Seat() { --taken_; }

 private:
  std::atomic<int>& taken_;
};

SearchLimits limits_of(const Request& request) {
  SearchLimits limits{.seconds = Searches::kMostMilliseconds / 1000.0,
                      .overhead = kOverheadSeconds};
  const auto nodes = request.whole_number("nodes", 1, 1000000000);
  const auto time = request.number("movetime", 1, Searches::kMostMilliseconds);
  const auto clock = request.number("clock", 0, kMostClockMilliseconds);
  const auto increment = request.number("increment", 0, kMostClockMilliseconds);
  if (nodes) limits.nodes = *nodes;
  if (time) limits.seconds = *time / 1000;
  if (clock) limits.clock = Clock{*clock / 1000, increment.value_or(0) / 1000};
  if (!nodes && !time && !clock) limits.seconds = kDefaultSeconds;
  return limits;
}

Json chances(const Wdl& wdl) { return {wdl.win, wdl.draw, wdl.loss}; }

Json line_fields(const Position& root, const Line& line, bool chess960) {
  const Score& score = line.score;
  const auto if_searched = [&](const Json& value) { return line.is_searched() ? value : Json(); };
  Json row{{"uci", to_uci(line.stats.move, chess960)},
           {"san", to_san(root, line.stats.move)},
           {"prior", line.network_prior},
           {"visits", line.stats.visits},
           {"depth", line.moves.empty() ? Json() : if_searched(line.depth)},
           {"wdl", if_searched(chances(score.wdl))},
           {"centipawns", score.mate == 0 ? if_searched(score.centipawns) : Json()},
           {"mate", score.mate == 0 ? Json() : Json(score.mate)},
           {"line", Json::array()},
           {"line_san", Json::array()}};
  Position position = root;
  for (const Move move : line.moves) {
    row["line"].push_back(to_uci(move, chess960));
    row["line_san"].push_back(to_san(position, move));
    position.play(move);
  }
  return row;
}

}  // namespace

std::unique_ptr<Thinker> Searches::take_thinker(const OpenNetwork& network, const Game& game,
                                                bool several_lines) {
  {
    const std::scoped_lock lock(mutex_);
    // The same position, or else one that led to it just now.
    for (size_t back = 0; back <= std::min<size_t>(2, game.moves().size()); ++back) {
      const size_t plies = game.moves().size() - back;
      const auto found = std::ranges::find_if(kept_, [&](const KeptTree& tree) {
        return tree.network == network.name && tree.several_lines == several_lines &&
               tree.plies == plies && tree.key == game.history()[plies].key();
      });
      if (found == kept_.end()) continue;
      std::unique_ptr<Thinker> thinker = std::move(found->thinker);
      kept_.erase(found);
      return thinker;
    }
  }
  return std::make_unique<Thinker>(network.evaluators, ThinkerOptions{kTreeBytes, threads_});
}

void Searches::keep(KeptTree tree) {
  const std::scoped_lock lock(mutex_);
  kept_.push_front(std::move(tree));
  if (kept_.size() > kKeptTrees) kept_.pop_back();
}

Json Searches::answer(std::string_view body, const std::function<bool()>& abandoned) {
  const Request request(body, {"fen", "array", "chess960", "moves", "network", "nodes", "movetime",
                               "clock", "increment", "elo", "lines"});
  const Game game = request.game();
  const bool chess960 = request.is_chess960(game);
  if (count_legal_moves(game.position()) == 0)
    throw InputError("there is no legal move: the game has ended in ", name_of(game.ending()));
  const SearchLimits limits = limits_of(request);
  const auto elo = request.whole_number("elo", StrengthLimit::kLeastElo, StrengthLimit::kMostElo);
  const size_t lines_asked = request.whole_number("lines", 1, kMaxMoves).value_or(1);
  // A level draws its move by the visits, which more lines would spread.
  const size_t lines = elo ? 1 : lines_asked;

  const Seat seat(under_way_);
  const OpenNetwork network = networks_.find(request.text("network"));
  // A level starts afresh, or an analysis would make it stronger.
  auto thinker = elo ? std::make_unique<Thinker>(
                           network.evaluators,
                           ThinkerOptions{.bytes = kTreeBytes, .search = StrengthLimit::kSearch})
                     : take_thinker(network, game, lines > 1);
  SearchSignals signals;
  const auto look = [&](const Analysis& /*so_far*/) { signals.stop = signals.stop || abandoned(); };
  Analysis analysis;
  Wdl position_chances;
  if (elo) {
    Random random(derive_seed(seed_, ++draws_));
    auto choice = StrengthLimit::for_elo(*elo).think(*thinker, game.history(), limits, random,
                                                     signals, {lines, look});
    analysis = std::move(choice.analysis);
    position_chances = choice.best.wdl;
  } else {
    analysis = thinker->think(game.history(), limits, signals, {lines, look});
    position_chances = analysis.best().score.wdl;
    keep({network.name, lines > 1, game.moves().size(), game.position().key(), std::move(thinker)});
  }

  Json moves = Json::array();
  for (const Line& line : analysis.lines)
    moves.push_back(line_fields(game.position(), line, chess960));
  return {{"network", network.name},
          {"best", moves[0]["uci"]},
          {"nodes", analysis.nodes},
          {"visits", analysis.root_visits},
          {"depth", analysis.depth},
          {"seconds", analysis.seconds},
          {"wdl", chances(position_chances)},
          {"proven", analysis.proven},
          {"moves", moves}};
}

Json Searches::review(std::string_view body, const std::function<bool()>& abandoned) {
  const Request request(body, {"fen", "array", "chess960", "moves", "ply"});
  const Game game = request.game();
  if (game.moves().empty()) throw InputError("there is no move to review");
  const int last = static_cast<int>(game.moves().size()) - 1;
  const auto ply = static_cast<size_t>(request.whole_number("ply", 0, last).value_or(last));
  const Seat seat(under_way_);
  SearchSignals signals;
  const auto look = [&](const Analysis& /*so_far*/) { signals.stop = signals.stop || abandoned(); };
  const MoveReview review = review_move(networks_.find(std::string(Networks::kBuiltin)).evaluators,
                                        game, ply, signals, {1, look});
  if (signals.stop) throw Busy("the review was interrupted");

  const auto fields = [&](const Line& line) {
    const Position& before = game.history()[ply];
    Json row = line_fields(before, line, request.is_chess960(game));
    row["chances"] = expected_score(line.score);
    return row;
  };
  const bool marked = review.judgement != Judgement::None;
  return {{"judgement", marked ? Json(name_of(review.judgement)) : Json()},
          {"played", fields(review.played)},
          {"best", fields(review.best)}};
}

}  // namespace shahmat::web
