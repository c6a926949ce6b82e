#include <cstring>

#include "base/archive/gzip.h"
#include "engine/notation/fen.h"
#include "engine/notation/pgn.h"
#include "engine/notation/pgn_reader.h"
#include "nn/v6/v6_games.h"
#include "nn/v6/v6_record.h"
#include "records/file/shard.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

using testing::HasSubstr;

constexpr size_t kSize = v6::kRecordBytes;

// By way of a shard, as a user gets them.
std::vector<GameRecord> imported(const std::string& records) {
  std::vector<GameRecord> games;
  decode_v6(prefixed_source(records), [&](GameRecord&& game) { games.push_back(std::move(game)); });
  return decode_shard(encode_shard(games));
}

// The policy, planes, rights, mover and clock; the result; the visits and the move.
void expect_same_records(std::string_view seen, std::string_view expected) {
  ASSERT_EQ(seen.size(), expected.size());
  for (size_t start = 0; start < seen.size(); start += kSize) {
    for (const auto& [first, size] : {std::pair{0, 8278}, {8308, 8}, {8340, 6}}) {
      std::array<std::vector<uint8_t>, 2> parts;
      parts[0].assign(&seen[start + first], &seen[start + first + size]);
      parts[1].assign(&expected[start + first], &expected[start + first + size]);
      if (first == 8308) parts[0][3] = parts[1][3] = 0;  // a draw may be minus zero
      ASSERT_TRUE(parts[0] == parts[1])
          << "record " << start / kSize << ", byte "
          << first + (std::ranges::mismatch(parts[0], parts[1]).in1 - parts[0].begin());
    }
    float value = 0, expected_value = 0;
    for (const size_t place : {offsetof(v6::Record, root_q), offsetof(v6::Record, result_q)}) {
      std::memcpy(&value, &seen[start + place], 4);
      std::memcpy(&expected_value, &expected[start + place], 4);
      ASSERT_NEAR(value, expected_value, 1e-3);
    }
  }
}

std::string changed(std::string records, size_t index,
                    const std::function<void(v6::Record&)>& change) {
  v6::Record record{};
  std::memcpy(&record, &records[index * kSize], kSize);
  change(record);
  std::memcpy(&records[index * kSize], &record, kSize);
  return records;
}

TEST(V6, Lc0sGamesImportAsTheirPgnAndExportAsTheyCame) {
  REQUIRE_DATA("lc0");
  for (const std::string name : {"lc0/standard", "lc0/chess960"}) {
    const std::string records =
        read_up_to(gunzipped(file_source(data_path(name + ".v6.gz"))), 1 << 24);
    const Game game = parse_pgn(read_file(data_path(name + ".pgn"), 1 << 20), {}).at(0);
    const std::vector<GameRecord> games = imported(records);
    ASSERT_EQ(games.size(), 1);
    EXPECT_EQ(to_fen(games[0].start), to_fen(game.start()));
    EXPECT_TRUE(std::ranges::equal(games[0].moves, game.moves(), {}, &MoveRecord::move));
    EXPECT_EQ(games[0].ending, Ending::Checkmate);
    EXPECT_EQ(games[0].result, game.result());
    EXPECT_FALSE(games[0].from_zero);
    expect_same_records(encode_v6(games[0]), records);

    // A game that begins at any of its records has its history only from the planes.
    for (size_t start = kSize; start < records.size(); start += kSize) {
      const std::string two = records.substr(start, 2 * kSize);
      expect_same_records(encode_v6(imported(two).at(0)), two);
    }
  }
}

TEST(V6, OurGamesComeBackFromOneStream) {
  const std::vector<GameRecord> games = play_games(
      30, {.simulations = 4, .random_plies = 7, .chess960_share = 0.5F, .max_plies = 120});
  std::string records;
  for (const GameRecord& game : games) records += encode_v6(game);
  const std::vector<GameRecord> back = imported(records);
  ASSERT_EQ(back.size(), games.size());
  for (size_t i = 0; i < games.size(); ++i) {
    EXPECT_TRUE(std::ranges::equal(back[i].moves, games[i].moves, {}, &MoveRecord::move,
                                   &MoveRecord::move));
    EXPECT_EQ(back[i].policy, games[i].policy);
    EXPECT_EQ(back[i].result, games[i].result);
    EXPECT_EQ(back[i].ending,
              games[i].ending == Ending::Resignation ? Ending::Adjudication : games[i].ending);
    expect_same_records(encode_v6(back[i]), encode_v6(games[i]));
  }
}

TEST(V6, AGameMayBeginWithEnPassant) {
  const std::string records =
      encode_v6(play_games(1, {.simulations = 4,
                               .random_plies = 0,
                               .max_plies = 10,
                               .start = parse_fen("4k3/8/8/8/3Pp3/8/8/4K3 b - d3 0 1")})[0]);
  expect_same_records(encode_v6(imported(records).at(0)), records);
}

TEST(V6, NamesWhatIsWrongAndWhere) {
  const std::string records = encode_v6(play_games(1, {.simulations = 4, .max_plies = 20})[0]);
  const auto refusal_with = [&](size_t index, const std::function<void(v6::Record&)>& change) {
    return refusal([&] { imported(changed(records, index, change)); });
  };
  EXPECT_THAT(refusal_with(0, [](auto& record) { record.version = 5; }), HasSubstr("format V5"));
  EXPECT_THAT(refusal_with(0, [](auto& record) { record.input_format = 5; }),
              HasSubstr("input format 5"));
  EXPECT_THAT(refusal_with(2, [](auto& record) { record.played_index = 1857; }),
              HasSubstr("record 3: the move played is not legal"));
  EXPECT_THAT(
      refusal_with(1, [](auto& record) { record.probabilities[record.played_index] = NAN; }),
      HasSubstr("its policy"));
  EXPECT_THAT(refusal_with(1, [](auto& record) { record.root_q = NAN; }),
              HasSubstr("not probabilities"));
  EXPECT_THAT(refusal_with(0, [](auto& record) { record.planes[King] = 0; }), HasSubstr("no king"));
  EXPECT_THAT(refusal([&] { imported(records.substr(0, kSize + 9)); }),
              HasSubstr("record 2: it is cut short"));
  const GameRecord marked =
      imported(changed(records, 1, [](auto& record) { record.flags |= v6::Deleted; })).at(0);
  EXPECT_EQ(marked.trained_positions(), records.size() / kSize - 1);
}

TEST(V6, DamagedRecordsAreRefusedOrGiveLegalGames) {
  const std::string whole = encode_v6(play_games(1, {.simulations = 4, .max_plies = 40})[0])
                                .substr(10 * kSize, 2 * kSize);
  Random random(1);
  int refused = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    std::string records = whole;
    const size_t planes = offsetof(v6::Record, planes);
    records[planes + random.below(kSize - planes)] ^= static_cast<char>(1 << random.below(8));
    std::vector<GameRecord> games;
    refused += refusal([&] { games = imported(records); }) != "(accepted)" ? 1 : 0;
    for (const GameRecord& game : games) EXPECT_NO_THROW(replay(game));
  }
  EXPECT_GT(refused, 20);
}

}  // namespace
}  // namespace shahmat
