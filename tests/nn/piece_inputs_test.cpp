#include <set>

#include "engine/board/movegen.h"
#include "nn/builtin/builtin_network.h"
#include "tests/nn/networks.h"
#include "tests/support/outputs.h"
#include "tests/support/support.h"

namespace shahmat::pieces {
namespace {

// The referee walks the board square by square, and uses no tables.
bool reaches(Color color, PieceType type, Square from, Square to, Bitboard occupied) {
  const int files = file_of(to) - file_of(from);
  const int ranks = rank_of(to) - rank_of(from);
  const int steps = std::max(std::abs(files), std::abs(ranks));
  if (type == Pawn) return std::abs(files) == 1 && ranks == (color == White ? 1 : -1);
  if (type == Knight) return std::abs(files * ranks) == 2;
  if (type == King || steps == 0) return steps == 1;
  const bool fits = (type != Rook && std::abs(files) == std::abs(ranks)) ||
                    (type != Bishop && files * ranks == 0);
  for (int step = 1; fits && step < steps; ++step) {
    if (contains(occupied, from + (to - from) / steps * step)) return false;
  }
  return fits;
}

struct Encoded {
  explicit Encoded(const Position& given) : position(given), moves(legal_moves(given)) {
    encode(position, moves, record, move_records.data());
  }

  Square square_of(size_t token) const {
    return record.places[token] % 64 ^ sparse::view_of(position);
  }
  bool holds(size_t token, Square square) const {
    const Square from = square_of(token);
    return reaches(position.color_at(from), position.type_at(from), from, square,
                   position.occupied());
  }

  // In the order in which they are kept.
  std::vector<int> links_of(Move move) const {
    const Square to = move.is_castling() ? move.castled_king() : move.to();
    const Square victim = move.is_en_passant() ? square_at(file_of(to), rank_of(move.from())) : to;
    const PieceType type = move.promotion() == NoPiece ? move.piece() : move.promotion();
    std::vector<int> links{0, 0}, targets;
    const int tokens = record.tokens;
    for (int token = 0; token < tokens; ++token) {
      const Square square = square_of(token);
      if (square == move.from()) {
        links[0] = token * kRoles + Mover;
        continue;
      }
      if (square == victim && position.color_at(square) != position.mover())
        links[1] = token * kRoles + Victim;
      if (holds(token, to)) links.push_back(token * kRoles + Holder);
      if (reaches(position.mover(), type, to, square, position.occupied() ^ bit(move.from())))
        targets.push_back(token * kRoles + Target);
    }
    links.insert(links.end(), targets.begin(), targets.end());
    links.resize(kLinks);
    return links;
  }

  Position position;
  MoveList moves;
  PositionRecord record{};
  std::array<MoveRecord, kMaxMoves> move_records{};
};

std::vector<Position> many_positions() {
  std::vector<Position> all{
      game_of("fen R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - -").position(),
      game_of("fen r3k2r/8/8/8/3Pp3/8/1p4p1/R3K2R b KQkq d3").position()};
  for (int seed = 0; seed < 300; ++seed) all.push_back(random_game(seed, seed % 150).position());
  return all;
}

TEST(PieceInputs, GiveEveryRowOfTheSparseNetworkToThePieceThatItTellsOf) {
  for (const Position& position : many_positions()) {
    const Encoded encoded(position);
    const PositionRecord& record = encoded.record;
    ASSERT_EQ(record.tokens, count(position.occupied()));
    EXPECT_EQ(encoded.square_of(0), position.king(~position.mover()));
    std::multiset<int> rows(record.context.begin(), record.context.end());
    for (size_t token = 0; token < record.tokens; ++token) {
      const Square square = encoded.square_of(token);
      const int side = position.color_at(square) == position.mover() ? 0 : 1;
      EXPECT_EQ(record.places[token] / 64, 1 - side);
      const int own_square = sparse::row_in<sparse::kInputTables, sparse::kSquare>(
          side, position.type_at(square), record.places[token] % 64);
      EXPECT_THAT(record.facts[token], testing::Contains(own_square));
      // A pawn has its square, its status, its kind and perhaps its being passed; a king has nine.
      const auto used =
          std::ranges::count_if(record.facts[token], [](int row) { return row != 0; });
      EXPECT_TRUE(position.type_at(square) == Pawn
                      ? used == 3 || used == 4
                      : used >= (position.type_at(square) == King ? 8 : 4));
      std::ranges::copy_if(record.facts[token], std::inserter(rows, rows.end()),
                           [](int row) { return row != 0; });
    }
    EXPECT_EQ(rows, std::multiset<int>(record.sparse.inputs.begin(),
                                       record.sparse.inputs.begin() + record.sparse.input_count));
  }
}

TEST(PieceInputs, HaveTheAttacksAndLinksOfAWalkOverTheBoard) {
  int full = 0;
  for (const Position& position : many_positions()) {
    const Encoded encoded(position);
    for (size_t i = 0; i < encoded.record.tokens; ++i) {
      for (size_t j = 0; j < encoded.record.tokens; ++j)
        ASSERT_EQ((encoded.record.attacks[i] >> j & 1) != 0,
                  encoded.holds(i, encoded.square_of(j)));
    }
    for (size_t i = 0; i < encoded.moves.size(); ++i) {
      ASSERT_THAT(encoded.move_records[i].links,
                  testing::ElementsAreArray(encoded.links_of(encoded.moves[i])));
      full += encoded.move_records[i].links.back() != 0 ? 1 : 0;
    }
  }
  EXPECT_GT(full, 0);
}

TEST(PiecesNetwork, ValuesAPositionAsItDoesWithTheColoursSwapped) {
  const auto evaluator = cpu_evaluators(lively_network(kPiecesOnSparse), Precision::Fp32)();
  for (int seed = 0; seed < 40; ++seed) {
    const Position position = random_game(seed, 3 * seed).position();
    EXPECT_NEAR(evaluated(*evaluator, Game(position)).wdl.win,
                evaluated(*evaluator, Game(colors_swapped(position))).wdl.win, 1e-4);
  }
}

TEST(PiecesNetwork, BeginsAsTheSparseNetworkThatItIsBuiltOn) {
  Network parent = builtin_network();
  parent.from_zero = false;
  const Network built = built_on(parent, kPiecesOnSparse).value_or(Network());
  EXPECT_EQ(built.shape["sparse_width"], parent.shape["width"]);
  EXPECT_FALSE(built.from_zero);
  EXPECT_LT(Outputs::of(cpu_evaluators(parent, Precision::Auto))
                .error_of(cpu_evaluators(built, Precision::Auto)),
            1e-5);
  EXPECT_FALSE(built_on(lively_network(kTinyResnet), kPiecesOnSparse));
}

}  // namespace
}  // namespace shahmat::pieces
