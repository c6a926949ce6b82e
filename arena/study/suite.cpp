#include "arena/study/suite.h"

#include <deque>

#include "arena/contest/entrants.h"
#include "base/threads.h"
#include "engine/notation/fen.h"
#include "engine/notation/move_text.h"

namespace shahmat {
namespace {

struct Examination {
  std::span<const Problem> problems;
  const std::stop_token& stop;
  const Observer& observer;
  std::vector<Answer> answers;
  std::atomic<size_t> next = 0, answered = 0, solved = 0;
  std::atomic<bool> failed = false;
};

// A player, who takes one problem after another.
class Candidate final : public SearchJob {
 public:
  Candidate(Examination& exam, std::unique_ptr<Player> own) : player(std::move(own)), exam_(exam) {}

  LeafRequest resume() override {
    while (!exam_.failed && !exam_.stop.stop_requested()) {
      const bool is_new = !number_;
      const size_t number = is_new ? number_.emplace(exam_.next++) : *number_;
      if (number >= exam_.problems.size()) break;
      const Problem& problem = exam_.problems[number];
      Answer& answer = exam_.answers[number];
      try {
        if (is_new) player->new_game(problem.game.start().needs_chess960());
        if (const LeafRequest request = player->think(problem.game, {}); !request.leaves.empty())
          return request;
        answer.chosen = player->choose_move(problem.game, {});
      } catch (const Forfeit& forfeit) {
        answer.fault = forfeit.what();
      }
      number_.reset();
      exam_.solved += solves(answer, problem) ? 1 : 0;
      exam_.observer.progress(concat(++exam_.answered, '/', exam_.problems.size(), " positions | ",
                                     exam_.solved.load(), " solved"));
    }
    return {};
  }

  const std::unique_ptr<Player> player;

 private:
  Examination& exam_;
  std::optional<size_t> number_;  // of the problem under way
};

Json sans_of(const Position& position, std::span<const Move> moves) {
  Json texts = Json::array();
  for (const Move move : moves) texts.push_back(to_san(position, move));
  return texts;
}

int points_of(const Answer& answer, const Problem& problem) {
  const auto found = problem.points.find(answer.chosen ? answer.chosen->move : Move::none());
  return found == problem.points.end() ? 0 : found->second;
}

Json row_of(const Answer& answer, const Problem& problem) {
  const Position& position = problem.game.position();
  const bool has_score = answer.chosen && answer.chosen->score;
  const Score score = has_score ? answer.chosen->score.value_or(Score()) : Score();
  return {{"id", problem.id},
          {"fen", to_fen(position)},
          {"solved", solves(answer, problem)},
          {"move", answer.chosen ? Json(to_san(position, answer.chosen->move)) : Json()},
          {"cp", has_score && score.mate == 0 ? Json(score.centipawns) : Json()},
          {"mate", score.mate != 0 ? Json(score.mate) : Json()},
          {"points", problem.points.empty() ? Json() : Json(points_of(answer, problem))},
          {"bm", sans_of(position, problem.best)},
          {"am", sans_of(position, problem.avoided)},
          {"dm", problem.mate > 0 ? Json(problem.mate) : Json()},
          {"fault", answer.fault.empty() ? Json() : Json(answer.fault)}};
}

}  // namespace

bool solves(const Answer& answer, const Problem& problem) {
  if (!answer.chosen) return false;
  const Move move = answer.chosen->move;
  const int mate = answer.chosen->score.value_or(Score()).mate;
  return (problem.best.empty() || std::ranges::count(problem.best, move) > 0) &&
         std::ranges::count(problem.avoided, move) == 0 &&
         (problem.mate == 0 || (mate > 0 && mate <= problem.mate));
}

std::vector<Answer> answer_suite(std::span<const Problem> problems, const ContestOptions& options,
                                 const std::stop_token& stop, const Observer& observer) {
  const Contestant entry(options.players[0], options.limit, observer.note);
  if (entry.spec.limit.clock) throw InputError("a suite takes nodes or movetime, and not tc");
  const int at_once =
      std::min(games_at_once_for(std::array{&entry}, options), static_cast<int>(problems.size()));
  const PlayerFactory make = open_player(entry, options, at_once, options.seed, observer.note);
  Examination exam{problems, stop, observer, std::vector<Answer>(problems.size())};
  std::unique_ptr<Player> first = make();
  const int threads = first->needs_own_thread() ? at_once : std::min(at_once, options.threads);
  run_in_parallel(threads, exam.failed, [&](int thread) {
    std::deque<Candidate> candidates;
    Scheduler scheduler;  // goes first, since it points to them
    candidates.emplace_back(exam, thread == 0 ? std::move(first) : make());
    scheduler.use(candidates.front().player->make_evaluator());
    scheduler.add(candidates.front(), 0);
    scheduler.grow_to((at_once + thread) / threads,
                      [&]() -> Candidate& { return candidates.emplace_back(exam, make()); });
    while (!scheduler.is_idle()) scheduler.turn();
  });
  return std::move(exam.answers);
}

Json suite_report(std::span<const Problem> problems, std::span<const Answer> answers) {
  int64_t solved = 0;
  int64_t points = 0;
  int64_t most_points = 0;
  Json rows = Json::array();
  for (size_t i = 0; i < problems.size(); ++i) {
    if (!answers[i].chosen && answers[i].fault.empty()) continue;
    rows.push_back(row_of(answers[i], problems[i]));
    solved += solves(answers[i], problems[i]) ? 1 : 0;
    points += points_of(answers[i], problems[i]);
    int most = 0;
    for (const auto& [move, worth] : problems[i].points) most = std::max(most, worth);
    most_points += most;
  }
  return {{"positions", rows.size()},
          {"solved", solved},
          {"points", most_points > 0 ? Json(points) : Json()},
          {"most_points", most_points > 0 ? Json(most_points) : Json()},
          {"results", rows}};
}

}  // namespace shahmat
