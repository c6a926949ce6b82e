#include "cli/match/tally.h"

#include <fmt/format.h>

#include <cmath>

#include "cli/console.h"
#include "rundir/heartbeat.h"

namespace shahmat::cli {
namespace {

const char* name_of(Sprt::Verdict verdict) {
  if (verdict == Sprt::Verdict::Undecided) return "undecided";
  return verdict == Sprt::Verdict::H1 ? "H1" : "H0";
}

const char* name_of(Sprt::Model model) {
  return model == Sprt::Model::Logistic ? "logistic" : "normalized";
}

std::string elo_text(const EloEstimate& estimate) {
  const bool has_low = std::isfinite(estimate.low);
  const bool has_high = std::isfinite(estimate.high);
  if (!has_low && !has_high) return "unknown";
  if (has_low && has_high)
    return fmt::format("{:+.0f} ({:+.0f} to {:+.0f})", estimate.elo, estimate.low, estimate.high);
  const std::string bound = has_low ? fmt::format("above {:+.0f}", estimate.low)
                                    : fmt::format("below {:+.0f}", estimate.high);
  return std::isfinite(estimate.elo) ? fmt::format("{:+.0f} ({})", estimate.elo, bound) : bound;
}

Json finite_or_null(double number) { return std::isfinite(number) ? Json(number) : Json(); }

}  // namespace

void MatchTally::add(int pair_number, std::span<const GameOutcome> pair) {
  if (!distinct_.admit(pair)) {
    duplicates_ += static_cast<int>(pair.size());
    return;
  }
  score_.add(pair);
  int round = 2 * pair_number;
  for (const GameOutcome& game : pair) {
    ++round;
    ++endings_[shahmat::name_of(game.ending)];
    if (game.ending == Ending::Forfeit) forfeits_.push_back({round, game.reason});
  }
}

bool MatchTally::is_over() const {
  return exhausted_ || games() >= games_ ||
         (sprt_ && sprt_->verdict(score_.pairs) != Sprt::Verdict::Undecided);
}

std::string MatchTally::score_text() const {
  return fmt::format("+{} ={} -{}, {:.1f}%, Elo {}", score_.wins, score_.draws, score_.losses,
                     100 * score_.score(), elo_text(score_.open_elo()));
}

std::string MatchTally::ratio_text(const Sprt& sprt) const {
  return fmt::format("LLR {:.2f} ({:.2f} to {:.2f})", sprt.log_likelihood_ratio(score_.pairs),
                     sprt.lower_bound(), sprt.upper_bound());
}

std::string MatchTally::progress_line() const {
  const double share = static_cast<double>(games()) / games_;
  if (!sprt_)
    return fmt::format("{} {}/{} games | {}", progress_bar(share), games(), games_, score_text());
  const double ratio = sprt_->log_likelihood_ratio(score_.pairs);
  const double bound = ratio < 0 ? sprt_->lower_bound() : sprt_->upper_bound();
  return fmt::format("{} {} | {} games | {}", progress_bar(std::max(share, ratio / bound)),
                     ratio_text(*sprt_), games(), score_text());
}

std::string MatchTally::text() const {
  std::string text =
      fmt::format("{} against {}, {} games: {}\n", players_[0], players_[1], games(), score_text());
  if (sprt_) {
    const Sprt::Verdict verdict = sprt_->verdict(score_.pairs);
    text += fmt::format("SPRT of {:g} against {:g} {} Elo: {}, {}{}\n", sprt_->elo0, sprt_->elo1,
                        name_of(sprt_->model), ratio_text(*sprt_), name_of(verdict),
                        verdict == Sprt::Verdict::Undecided ? "" : " accepted");
  }
  if (duplicates_ > 0)
    text += concat(duplicates_, " more games were left out, in pairs that repeat earlier games\n");
  if (exhausted_) text += "the match has run out of different games: use a larger book, or none\n";
  if (!forfeits_.empty()) text += concat(forfeits_.size(), " games ended by forfeit\n");
  return text;
}

std::string MatchTally::json() const {
  const EloEstimate estimate = score_.open_elo();
  Json forfeits = Json::array();
  for (const Forfeited& game : forfeits_)
    forfeits.push_back({{"round", game.round}, {"reason", game.reason}});
  Json sprt;
  if (sprt_) {
    sprt = {{"elo0", sprt_->elo0},
            {"elo1", sprt_->elo1},
            {"model", name_of(sprt_->model)},
            {"alpha", sprt_->alpha},
            {"beta", sprt_->beta},
            {"llr", sprt_->log_likelihood_ratio(score_.pairs)},
            {"lower_bound", sprt_->lower_bound()},
            {"upper_bound", sprt_->upper_bound()},
            {"verdict", name_of(sprt_->verdict(score_.pairs))}};
  }
  const Json report{{"players", players_},
                    {"games", games()},
                    {"wins", score_.wins},
                    {"draws", score_.draws},
                    {"losses", score_.losses},
                    {"score", score_.score()},
                    {"elo", finite_or_null(estimate.elo)},
                    {"elo_low", finite_or_null(estimate.low)},
                    {"elo_high", finite_or_null(estimate.high)},
                    {"pentanomial", score_.pairs},
                    {"endings", endings_},
                    {"duplicates", duplicates_},
                    {"exhausted", exhausted_},
                    {"forfeits", forfeits},
                    {"sprt", sprt}};
  return to_text(report, 2) + '\n';
}

}  // namespace shahmat::cli
