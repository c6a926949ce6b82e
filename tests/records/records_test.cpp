#include "engine/board/movegen.h"
#include "engine/notation/fen.h"
#include "records/file/shard.h"
#include "records/game/policy_code.h"
#include "records/pgn/pgn_games.h"
#include "tests/support/property.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

using testing::HasSubstr;

TEST(Shard, KeepsEveryField) {
  const auto games = play_games(6, {.simulations = 8, .chess960_share = 0.5});
  const auto read = decode_shard(encode_shard(games));
  ASSERT_EQ(read.size(), games.size());
  for (size_t i = 0; i < games.size(); ++i) {
    const auto facts = [](const GameRecord& game) {
      return std::tuple(game.id, to_fen(game.start), game.result, game.ending, game.networks,
                        game.from_zero, game.played_out, game.policy, game.moves.size());
    };
    ASSERT_TRUE(facts(read[i]) == facts(games[i]));
    for (size_t ply = 0; ply < games[i].moves.size(); ++ply) {
      const MoveRecord& before = games[i].moves[ply];
      const MoveRecord& after = read[i].moves[ply];
      EXPECT_TRUE(std::tie(after.move, after.train, after.simulations, after.policy_size) ==
                  std::tie(before.move, before.train, before.simulations, before.policy_size));
      EXPECT_NEAR(after.value.win, before.value.win, 3e-4);
      EXPECT_NEAR(after.value.loss, before.value.loss, 3e-4);
      EXPECT_NEAR(after.surprise, before.surprise, 0.02);
    }
  }
}

TEST(Shard, NeverReadsDamageAsOtherGames) {
  const std::string whole = encode_shard(play_games(1, {.simulations = 4, .max_plies = 20}));
  for (size_t i = 0; i < whole.size(); ++i) {
    EXPECT_THROW(decode_shard(whole.substr(0, i)), InputError);
    std::string damaged = whole;
    damaged[i] = static_cast<char>(damaged[i] ^ (1 << i % 8));
    refusal([&] { EXPECT_EQ(encode_shard(decode_shard(damaged)), whole) << i; });
  }
}

TEST(Shard, RefusesToStoreNaN) {
  auto games = play_games(1);
  games[0].moves.back().value.win = NAN;
  EXPECT_THROW(encode_shard(games), Error);
}

TEST(Replay, RefusesARecordThatContradictsTheRules) {
  const GameRecord whole = play_games(1, {.simulations = 8, .max_plies = 30})[0];
  const auto after = [&](const std::function<void(GameRecord&)>& change) {
    GameRecord game = whole;
    change(game);
    return refusal([&] { replay(game); });
  };
  EXPECT_EQ(after([](GameRecord&) {}), "(accepted)");
  EXPECT_THAT(after([](GameRecord& game) { game.moves[3].move = game.moves[2].move; }),
              HasSubstr("illegal move"));
  EXPECT_THAT(after([](GameRecord& game) { game.policy.pop_back(); }), HasSubstr("does not fit"));
  EXPECT_THAT(after([](GameRecord& game) { game.ending = Ending::Stalemate; }),
              HasSubstr("result"));
}

RC_GTEST_PROP(Replay, GivesAMoveWithoutASearchAsItsOwnTarget, (uint64_t seed, uint8_t plies)) {
  const Game game = random_game(seed, plies);
  const GameRecord record = record_of({game});
  size_t ply = 0;
  replay(decode_shard(encode_shard({&record, 1})).at(0),
         [&](const Position&, const MoveList& moves, std::span<const uint8_t> codes) {
           std::vector<float> certain;
           for (const Move move : moves) certain.push_back(move == game.moves()[ply] ? 1 : 0);
           std::vector<uint8_t> expected(moves.size());
           encode_policy(certain, expected.data());
           RC_ASSERT(std::ranges::equal(codes, expected));
           ++ply;
         });
  RC_ASSERT(ply == game.moves().size());
}

RC_GTEST_PROP(CanonicalOrder, IsTheOrderOfSortedMoves, (uint64_t seed, uint8_t plies)) {
  const MoveList moves = legal_moves(random_game(seed, plies).position());
  MoveList sorted = moves;
  std::ranges::sort(sorted);
  const auto ranks = canonical_ranks(moves);
  for (size_t i = 0; i < moves.size(); ++i) RC_ASSERT(sorted[ranks[i]] == moves[i]);
}

RC_GTEST_PROP(PolicyCode, LosesLittle, (uint64_t seed, uint8_t sharpness)) {
  Random random(seed);
  std::vector<float> policy(1 + random.below(218));
  float total = 0;
  for (float& entry : policy)
    total += entry = std::exp(static_cast<float>(sharpness) / 8 * random.uniform());
  for (float& entry : policy) entry /= total;
  std::vector<uint8_t> codes(policy.size());
  std::vector<float> stored(policy.size());
  encode_policy(policy, codes.data());
  decode_policy(codes, stored.data());
  double divergence = 0;
  for (size_t i = 0; i < policy.size(); ++i)
    divergence += policy[i] * std::log(policy[i] / stored[i]);
  RC_ASSERT(divergence < 0.01);
}

}  // namespace
}  // namespace shahmat
