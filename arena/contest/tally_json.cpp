#include "arena/contest/tally_json.h"

namespace shahmat {

const char* name_of(Sprt::Verdict verdict) {
  if (verdict == Sprt::Verdict::Undecided) return "undecided";
  return verdict == Sprt::Verdict::H1 ? "H1" : "H0";
}

const char* name_of(Sprt::Model model) {
  return model == Sprt::Model::Logistic ? "logistic" : "normalized";
}

Json match_json(const MatchTally& tally, const std::array<std::string, 2>& players) {
  const EloEstimate estimate = tally.score.open_elo();
  Json forfeits = Json::array();
  for (const auto& game : tally.forfeits)
    forfeits.push_back({{"round", game.round}, {"reason", game.reason}});
  Json sprt;
  if (tally.sprt) {
    sprt = {{"elo0", tally.sprt->elo0},
            {"elo1", tally.sprt->elo1},
            {"model", name_of(tally.sprt->model)},
            {"alpha", tally.sprt->alpha},
            {"beta", tally.sprt->beta},
            {"llr", tally.sprt->log_likelihood_ratio(tally.score.pairs)},
            {"lower_bound", tally.sprt->lower_bound()},
            {"upper_bound", tally.sprt->upper_bound()},
            {"verdict", name_of(tally.sprt->verdict(tally.score.pairs))}};
  }
  return {{"players", players},
          {"games", tally.score.games()},
          {"wins", tally.score.wins},
          {"draws", tally.score.draws},
          {"losses", tally.score.losses},
          {"score", tally.score.score()},
          {"elo", estimate.elo},
          {"elo_low", estimate.low},
          {"elo_high", estimate.high},
          {"pentanomial", tally.score.pairs},
          {"endings", tally.endings},
          {"duplicates", tally.duplicates},
          {"exhausted", tally.exhausted},
          {"forfeits", forfeits},
          {"sprt", sprt}};
}

}  // namespace shahmat
