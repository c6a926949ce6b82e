#include "cli/match_text.h"

#include <fmt/format.h>

#include <cmath>

namespace shahmat::cli {
namespace {

std::string progress_bar(double share) {
  constexpr size_t kWidth = 12;
  const auto filled = static_cast<size_t>(std::clamp(share, 0.0, 1.0) * kWidth);
  return concat('[', std::string(filled, '#'), std::string(kWidth - filled, ' '), ']');
}

std::string estimate_text(const EloEstimate& estimate) {
  const bool has_low = std::isfinite(estimate.low);
  const bool has_high = std::isfinite(estimate.high);
  if (!has_low && !has_high) return "unknown";
  if (has_low && has_high)
    return fmt::format("{:+.0f} ({:+.0f} to {:+.0f})", estimate.elo, estimate.low, estimate.high);
  const std::string bound = has_low ? fmt::format("above {:+.0f}", estimate.low)
                                    : fmt::format("below {:+.0f}", estimate.high);
  return std::isfinite(estimate.elo) ? fmt::format("{:+.0f} ({})", estimate.elo, bound) : bound;
}

std::string score_text(const MatchScore& score) {
  return fmt::format("+{} ={} -{}, {:.1f}%, Elo {}", score.wins, score.draws, score.losses,
                     100 * score.score(), estimate_text(score.open_elo()));
}

std::string ratio_text(const Sprt& sprt, const MatchScore& score) {
  return fmt::format("LLR {:.2f} ({:.2f} to {:.2f})", sprt.log_likelihood_ratio(score.pairs),
                     sprt.lower_bound(), sprt.upper_bound());
}

}  // namespace

std::string match_progress(const MatchTally& tally) {
  const double share = static_cast<double>(tally.score.games()) / tally.games_wanted;
  if (!tally.sprt)
    return fmt::format("{} {}/{} games | {}", progress_bar(share), tally.score.games(),
                       tally.games_wanted, score_text(tally.score));
  const double ratio = tally.sprt->log_likelihood_ratio(tally.score.pairs);
  const double bound = ratio < 0 ? tally.sprt->lower_bound() : tally.sprt->upper_bound();
  return fmt::format("{} {} | {} games | {}", progress_bar(std::max(share, ratio / bound)),
                     ratio_text(*tally.sprt, tally.score), tally.score.games(),
                     score_text(tally.score));
}

std::string match_text(const MatchTally& tally, const std::array<std::string, 2>& players) {
  std::string text = fmt::format("{} against {}, {} games: {}", players[0], players[1],
                                 tally.score.games(), score_text(tally.score));
  if (tally.sprt) {
    const Sprt::Verdict verdict = tally.sprt->verdict(tally.score.pairs);
    text += fmt::format("\nSPRT of {:g} against {:g} {} Elo: {}, {}{}", tally.sprt->elo0,
                        tally.sprt->elo1, name_of(tally.sprt->model),
                        ratio_text(*tally.sprt, tally.score), name_of(verdict),
                        verdict == Sprt::Verdict::Undecided ? "" : " accepted");
  }
  if (tally.duplicates > 0)
    text += concat('\n', tally.duplicates,
                   " more games were left out, in pairs that repeat earlier games");
  if (tally.exhausted)
    text += "\nthe match has run out of different games: use a larger book, or none";
  if (!tally.forfeits.empty())
    text += concat('\n', tally.forfeits.size(), " games ended by forfeit");
  return text;
}

}  // namespace shahmat::cli
