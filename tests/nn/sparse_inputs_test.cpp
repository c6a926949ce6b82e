#include <map>
#include <numeric>
#include <set>

#include "engine/board/movegen.h"
#include "engine/board/symmetry.h"
#include "engine/notation/fen.h"
#include "nn/families/sparse/inputs/sparse_features.h"
#include "tests/nn/sparse_referee.h"
#include "tests/support/property.h"
#include "tests/support/support.h"

namespace shahmat::sparse {
namespace {

using referee::Cell;
using testing::ElementsAre;

// By row. A row that no table has keeps an empty name.
std::vector<Cell> cells_by_row(const TableList& list) {
  std::vector<Cell> cells(list.rows());
  for (const PlacedTable& table : list.tables()) {
    for (int index = 0; index < table.rows(); ++index) {
      std::vector<int> coordinates(table.dimensions());
      int rest = index;
      for (size_t i = coordinates.size(); i-- > 0; rest /= table.sizes[i])
        coordinates[i] = rest % table.sizes[i];
      cells.at(std::inner_product(coordinates.begin(), coordinates.end(), table.steps.begin(),
                                  table.first)) = {std::string(table.name), coordinates};
    }
  }
  return cells;
}

referee::Verdict extracted_cells(const Position& position, std::span<const Move> moves) {
  static const std::vector<Cell> inputs = cells_by_row(kInputTables);
  static const std::vector<Cell> outputs = cells_by_row(kOutputTables);
  static const std::vector<Cell> classes = cells_by_row(kClassTables);
  Features features;
  extract_features(position, moves, features);
  referee::Verdict found;
  for (const int row : features.inputs) found.inputs.push_back(inputs.at(row));
  std::ranges::sort(found.inputs);
  for (const int row : features.outputs) found.outputs.push_back(outputs.at(row));
  for (const MoveFeatures& move : features.moves) {
    found.moves.push_back({found.outputs.at(move.origin)});
    for (const int row : move.classes) found.moves.back().push_back(classes.at(row));
  }
  return found;
}

// Which values of each coordinate of each table have come up.
class CoordinatesSeen {
 public:
  void add(const std::vector<Cell>& cells) {
    for (const auto& [name, coordinates] : cells) {
      auto& values = seen_[name];
      for (size_t i = 0; i < coordinates.size(); ++i) values.at(i).insert(coordinates[i]);
    }
  }

  std::vector<std::string> missing(const TableList& list) {
    std::vector<std::string> names;
    for (const Table& table : list.tables()) {
      const std::string name(table.name);
      if (!seen_.contains(name)) names.push_back(name);
      for (size_t i = 0; i < table.dimensions(); ++i) {
        for (int value = 0; value < table.sizes[i]; ++value) {
          if (!seen_[name][i].contains(value)) names.push_back(concat(name, '[', i, "]=", value));
        }
      }
    }
    return names;
  }

 private:
  std::map<std::string, std::array<std::set<int>, kMaxDimensions>> seen_;
};

// Random games, half of them Chess960, and what they seldom reach.
std::vector<Position> varied_positions() {
  std::vector<Position> positions;
  for (uint64_t seed = 0; seed < 150; ++seed) {
    const Game game = random_game(seed, 300);
    for (size_t ply = seed % 17; ply < game.history().size(); ply += 17)
      positions.push_back(game.history()[ply]);
  }
  for (const char* fen : {"r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -",
                          "4k3/8/8/1pP5/8/8/8/4K3 w - b6", "4k3/8/8/8/8/8/8/6KR w H -"}) {
    positions.push_back(parse_fen(fen));
    positions.push_back(colors_swapped(positions.back()));
  }
  for (int i = 0; i < 16; ++i) {
    std::string rights;
    for (int right = 0; right < 4; ++right) rights.append(i >> right & 1, "KQkq"[right]);
    positions.push_back(parse_fen(
        concat("r3k2r/8/8/8/8/8/8/R3K2R w ", i == 0 ? "-" : rights, " - ", 8 * i, " 90")));
  }
  return positions;
}

TEST(SparseInputs, AgreeWithASquareBySquareReferee) {
  CoordinatesSeen seen;
  for (const Position& position : varied_positions()) {
    SCOPED_TRACE(to_fen(position));
    const MoveList moves = legal_moves(position);
    const referee::Verdict found = extracted_cells(position, moves);
    referee::Verdict expected = referee::examine(position, moves);
    std::ranges::sort(expected.inputs);
    ASSERT_EQ(found.inputs, expected.inputs);
    ASSERT_EQ(found.outputs, expected.outputs);
    ASSERT_EQ(found.moves, expected.moves);
    seen.add(found.inputs);
    seen.add(found.outputs);
    for (const std::vector<Cell>& cells : found.moves) seen.add(cells);
  }
  // Only what cannot be: a king that is the first of two attackers, is taken, or gives check.
  EXPECT_THAT(seen.missing(kInputTables),
              ElementsAre("status[2]=40", "status[2]=41", "status[2]=42", "status[2]=43"));
  EXPECT_THAT(seen.missing(kOutputTables), ElementsAre());
  EXPECT_THAT(seen.missing(kClassTables),
              ElementsAre("exchange[1]=5", "exchange[2]=40", "exchange[2]=41", "exchange[2]=42",
                          "exchange[2]=43", "escape[1]=40", "escape[1]=41", "escape[1]=42",
                          "escape[1]=43", "capture[0]=5", "check[0]=5"));
}

TEST(SparseInputs, SeePassedPawnsPinsAndSafeChecks) {
  // White's a-pawn is passed and its h-pawn is not. The bishop pins the knight, and both it and the
  // rook can give a safe check.
  std::vector<Cell> cells =
      extracted_cells(parse_fen("4k3/6p1/2n5/PB6/8/8/7P/3K1R2 w - -"), {}).inputs;
  std::erase_if(cells, [](const Cell& cell) {
    return (cell.first != "passer" && cell.first != "pin" && cell.first != "safe checks") ||
           cell.second[0] != 0;
  });
  EXPECT_THAT(cells, ElementsAre(Cell{"passer", {0, 3, 4, 2}}, Cell{"pin", {0, 0, 0, Knight}},
                                 Cell{"safe checks", {0, 2 + 4, 0, 2}}));
}

RC_GTEST_PROP(SparseInputs, AreAlikeInEveryMirror, (uint64_t seed, uint8_t plies)) {
  const Position position = random_game(seed, plies).position();
  // Pins are to only one of a side's queens.
  RC_PRE(!several(position.pieces(White, Queen)) && !several(position.pieces(Black, Queen)));
  const std::vector<Cell> inputs = extracted_cells(position, {}).inputs;
  RC_ASSERT(extracted_cells(colors_swapped(position), {}).inputs == inputs);
  if (Symmetry::count_for(position) > 1)
    RC_ASSERT(extracted_cells(Symmetry(1)(position), {}).inputs == inputs);
}

// The first row of each table, and then the number of rows.
std::vector<int> boundaries(const TableList& list) {
  std::vector<int> rows;
  for (const PlacedTable& table : list.tables()) rows.push_back(table.first);
  rows.push_back(list.rows());
  return rows;
}

TEST(FeatureSets, KeepTheRowsThatFilesHold) {
  EXPECT_THAT(boundaries(kAttacks1.inputs), ElementsAre(0, 1, 769, 1297, 1457, 1473, 1484));
  EXPECT_THAT(boundaries(kAttacks3.inputs),
              ElementsAre(0, 1, 769, 1297, 1457, 1473, 1484, 1700, 1844, 2044, 2152, 2248, 2298,
                          2358, 2362, 3256, 3832, 3913, 3923));
  EXPECT_THAT(boundaries(kAttacks3.outputs), ElementsAre(0, 4, 388, 772, 792, 808));
  EXPECT_THAT(boundaries(kAttacks3.layer_classes),
              ElementsAre(0, 1848, 3432, 8040, 8256, 10848, 11280, 11664, 11665, 11761, 12049));
}

TEST(FeatureSets, GiveEachRowToOneCell) {
  for (const FeatureSet& set : kFeatureSets) {
    for (const TableList& list : {set.inputs, set.outputs, set.scalar_classes, set.layer_classes}) {
      const std::vector<Cell> cells = cells_by_row(list);
      const std::set<Cell> distinct(cells.begin(), cells.end());
      EXPECT_EQ(std::ssize(distinct), list.rows()) << set.name;
      EXPECT_FALSE(distinct.contains({})) << set.name;
    }
  }
}

TEST(TableList, CarriesRowsPastTablesThatAreDroppedAddedOrMoved) {
  constexpr Table kKept{"kept", {2, 2}};
  constexpr Table kDropped{"dropped", {2}};
  constexpr Table kAdded{"added", {2}};
  const TableList from = TableList().then({kBias}).then_by_side({kDropped, kKept});
  const TableList to = TableList().then({kAdded, kKept, kBias});
  const std::vector<float> stored{1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5.5, 6, 6.5, 7, 7.5};
  EXPECT_THAT(rearranged(stored, 2, from, to),
              ElementsAre(0, 0, 0, 0, 3, 3.5, 4, 4.5, 6, 6.5, 7, 7.5, 1, 1.5));
}

}  // namespace
}  // namespace shahmat::sparse
