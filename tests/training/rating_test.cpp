#include <cmath>

#include "base/host/writing.h"
#include "nn/builtin/builtin_network.h"
#include "nn/network.h"
#include "tests/support/support.h"
#include "training/rating/rating_plan.h"
#include "training/rating/tournament.h"

namespace shahmat {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Three games in ten between equals are drawn.
Pentanomial simulated_games(int games, double elo, Random& random) {
  const double score = score_for_elo(elo);
  const double draw = 1.2 * score * (1 - score);
  const auto half_points = [&] {
    const double drawn = random.uniform();
    return (drawn < score - draw / 2 ? 1 : 0) + (drawn < score + draw / 2 ? 1 : 0);
  };
  Pentanomial pairs{};
  for (int game = 0; game < games; game += 2) ++pairs[half_points() + half_points()];
  return pairs;
}

bool holds(const FittedRating& rating, double truth) {
  return rating.low.value_or(-HUGE_VAL) <= truth && truth <= rating.high.value_or(HUGE_VAL);
}

TEST(RatingFit, OfOneLongEncounterIsItsElo) {
  const Pentanomial pairs{100, 200, 500, 400, 300};
  const auto ratings = fit_ratings({{{"a", "b", pairs, 1000}, {"x", "y", {1}}}});
  const EloEstimate estimate = MatchScore{1500, 600, 900, pairs}.open_elo();
  const FittedRating& rating = ratings.at("a");
  EXPECT_NEAR(rating.elo, 1000 + estimate.elo, 0.1);
  EXPECT_NEAR(rating.high.value_or(0) - rating.low.value_or(0), estimate.high - estimate.low, 0.2);
  EXPECT_EQ(ratings.size(), 1);
}

TEST(RatingFit, LeavesASweepOpen) {
  const auto ratings = fit_ratings({{{"won", "b", {0, 0, 0, 0, 10}, 0},
                                     {"lost", "b", {10}, 0},
                                     {"its equal", "won", {0, 0, 10}}}});
  EXPECT_FALSE(ratings.at("won").high || ratings.at("its equal").high || ratings.at("lost").low);
  // Twenty wins in a row happen once in forty times at 277 Elo.
  EXPECT_THAT(ratings.at("lost").high.value_or(0),
              testing::AllOf(testing::Lt(0), testing::Gt(-277)));
}

TEST(RatingFit, HasIntervalsThatHoldTheTruthAlongAChain) {
  constexpr int kPlayers = 6, kTrials = 400;
  constexpr double kGap = 100;
  Random random(1);
  double held = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    std::vector<Encounter> encounters;
    for (int player = 1; player < kPlayers; ++player) {
      for (int other = std::max(0, player - 2); other < player; ++other) {
        encounters.push_back(
            {concat(player), concat(other), simulated_games(60, kGap * (player - other), random)});
        if (other == 0) encounters.back().second_elo = 0;
      }
    }
    held += holds(fit_ratings(encounters).at(concat(kPlayers - 1)), kGap * (kPlayers - 1)) ? 1 : 0;
  }
  EXPECT_NEAR(held / kTrials, 0.95, 0.035);
}

TEST(RatingPlan, FindsAPlayerAnywhereOnTheLadder) {
  constexpr int kTrials = 1000, kGames = 60;
  Random random(1);
  for (const int games_at_once : {1, kGames}) {
    double held = 0, games = 0, widest = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
      const double truth =
          std::lerp(references().front().elo, references().back().elo, random.uniform());
      RatingPlan plan("a", 1, kGames, games_at_once);
      std::vector<RatingResult> results;
      while (const auto round = plan.next(results)) {
        results.push_back(plan.result_of(
            *round, simulated_games(round->games, truth - round->opponent.elo, random)));
      }
      const FittedRating rating =
          fit_ratings(std::vector<Encounter>(results.begin(), results.end())).at("a");
      held += holds(rating, truth) ? 1 : 0;
      games += rating.games;
      widest = std::max(widest, rating.high.value_or(HUGE_VAL) - rating.elo);
    }
    EXPECT_NEAR(held / kTrials, 0.95, 0.025);
    EXPECT_LT(widest, 170);
    EXPECT_LT(games / kTrials, kGames + 3 * std::max(games_at_once, 8));
  }
}

// If this fails, the scale has moved: measure it again with `rate --references`.
TEST(References, RateEarlierNetworksAsTheyDidWhenMeasured) {
  // The ladder holds for this network alone.
  EXPECT_EQ(small_builtin_network().id(), 0x5879b6e3317fee37);
  for (const auto& [name, elo] :
       {std::pair("sparse.net", -760), std::pair("attacks-3.net", -250)}) {
    const Scratch scratch;
    const RunDirectory run(scratch.path());
    write_atomically(run.network(1, 1),
                     read_file(source_path("tests/fixtures/format-1") / name, 1 << 30));
    Tournament tournament(run, {.final_games = 60, .evaluators = [](const Network& network) {
                                  return cpu_evaluators(network, Precision::Auto);
                                }});
    tournament.rate_final();
    EXPECT_NEAR(tournament.ratings().networks().at(0).elo, elo, 140) << name;
  }
}

class SmallTournament : public testing::Test {
 protected:
  Tournament in(const Scratch& scratch, int threads = 1) const {
    const RunDirectory run(scratch.path());
    write_atomically(run.network(1, 1),
                     read_file(source_path("tests/fixtures/format-1/sparse.net"), 1 << 30));
    return {run,
            {.nodes = 8,
             .games = 8,
             .games_at_once = threads,
             .threads = threads,
             .evaluators =
                 [](const Network& network) { return cpu_evaluators(network, Precision::Auto); },
             .stop = source.get_token()}};
  }

  std::stop_source source;
};

TEST_F(SmallTournament, StoresTheSameResultsAtOnceOrALittleAtATime) {
  const Scratch at_once;
  const Scratch sliced;
  in(at_once, 2).rate_all(false);
  Tournament tournament = in(sliced);
  const auto published = NetworkFeed(RunDirectory(sliced.path()), kIgnore).next();
  const PublishedNetwork network = published.value_or(PublishedNetwork());
  tournament.begin_rating(network);
  size_t slices = 0;
  while (Match* match = tournament.next_round()) {
    while (match->advance()) ++slices;
  }
  EXPECT_GT(slices, 1000);
  const auto stored = [](const Scratch& scratch) {
    return read_file(RunDirectory(scratch.path()).rating_games() / "000001/results.jsonl", 1 << 20);
  };
  EXPECT_EQ(stored(sliced), stored(at_once));
}

TEST_F(SmallTournament, PlaysNothingOnceAStopIsAskedFor) {
  const Scratch scratch;
  Tournament tournament = in(scratch);
  source.request_stop();
  tournament.rate_all(true);
  EXPECT_TRUE(tournament.results().empty());
}

class StoredRatings : public testing::Test {
 protected:
  std::vector<RatingResult> read() {
    return read_rating_results(run, [&](const std::string& note) { notes.push_back(note); });
  }

  Scratch scratch;
  RunDirectory run{scratch.path()};
  std::vector<std::string> notes;
};

TEST_F(StoredRatings, OfEarlierReleasesAreProvisionalUntilAReferenceIsMet) {
  append_to_file(
      run.ratings() / "000001.jsonl",
      R"({"network":"000001-0000000000.net","opponent":"random","games":60,"score":0.75,"nodes":8})"
      "\n");
  append_to_file(
      run.rating_games() / "000001/results.jsonl",
      R"({"first":"000001-0000000009.net","second":"000001-0000000000.net","nodes":8,"pentanomial":[0,0,30,0,0]})"
      "\n");
  const NetworkRating chained = Ratings(read()).networks().at(1);
  EXPECT_TRUE(chained.provisional);
  EXPECT_NEAR(chained.elo, references().front().elo + 190, 5);

  RatingLog(run, {}).record({{chained.network, "a reference", {0, 0, 3000}, -1000}, 8});
  EXPECT_FALSE(Ratings(read()).networks().at(1).provisional);
  EXPECT_NEAR(Ratings(read()).networks().at(1).elo, -1000, 5);
}

TEST_F(StoredRatings, ThatAreDamagedAreSkippedAndNamed) {
  const fs::path file = run.ratings() / "000001.jsonl";
  append_to_file(file, R"({"elo":"x"}
[1]
{"first":"a","second":"b","nodes":1,"pentanomial":[0,-1,0,0,0]}
{"first":"a","second":"b","nodes":1,"pentanomial":[1]}
{"first":"a","second":"b","nodes":1,"pentanomial":[1,0,0,0,0]}
{"first":"being writ)");
  EXPECT_EQ(read().size(), 1);
  EXPECT_THAT(notes, ElementsAre(HasSubstr(file.string() + ": line 1"), HasSubstr("line 2"),
                                 HasSubstr("line 3"), HasSubstr("line 4")));
  write_atomically(file, "{\"version\":3}\n");
  EXPECT_THROW(read(), NewerFormatError);
}

}  // namespace
}  // namespace shahmat
