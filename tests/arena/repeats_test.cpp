#include <latch>
#include <set>

#include "arena/match.h"
#include "arena/openings.h"
#include "engine/board/movegen.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

using testing::ElementsAre;

// Plays the move that a function picks by its place among the legal ones.
class Picker final : public Player {
 public:
  using Pick = std::function<size_t(const Game&)>;
  explicit Picker(Pick pick) : pick_(std::move(pick)) {}
  PlayerMove choose_move(const Game& game, const Clocks& /*clocks*/) override {
    const MoveList moves = legal_moves(game.position());
    return {moves[pick_(game) % moves.size()]};
  }

 private:
  Pick pick_;
};

std::vector<int> pairs_counted(
    MatchOptions options, const Picker::Pick& pick = [](const Game&) { return 0; }) {
  options.rules.adjudication.most_moves = 3;
  const auto player = [&] { return std::make_unique<Picker>(pick); };
  std::vector<int> numbers;
  int games = 0;
  const MatchScore score = run_match(player, player, options, [&](int number, const auto& pair) {
    numbers.push_back(number);
    games += static_cast<int>(pair.size());
    return true;
  });
  EXPECT_EQ(score.games(), games);
  return numbers;
}

std::vector<Game> book_of(std::initializer_list<std::string_view> lines) {
  std::vector<Game> book;
  for (const std::string_view line : lines)
    book.push_back(game_of(concat("startpos moves ", line)));
  return book;
}

TEST(Repeats, OfAnOpeningOrItsTranspositionAreNotPlayed) {
  const auto book = book_of({"d2d4 d7d5 g1f3", "e2e4", "g1f3 d7d5 d2d4", "e2e4", "c2c4"});
  for (const int threads : {1, 4})
    EXPECT_THAT(pairs_counted({.games = 100, .games_at_once = threads, .book = book}),
                ElementsAre(0, 1, 2));
}

TEST(Repeats, AreReplacedWhileTheBookHasMore) {
  // Both players would have played these themselves.
  std::vector<Game> book = book_of({"e2e4", "e2e4", "d2d4", "c2c4", "b2b3"});
  book[1].play(legal_moves(book[1].position())[0]);
  const auto resign_at_ply_4 = [](const Game& game) -> size_t {
    if (game.moves().size() == 4) throw Forfeit("enough");
    return 0;
  };
  for (const int threads : {1, 4})
    EXPECT_THAT(
        pairs_counted({.games = 6, .games_at_once = threads, .book = book}, resign_at_ply_4),
        ElementsAre(0, 2, 3));
}

TEST(Repeats, OfAnEarlierAttemptAreKnown) {
  MatchOptions options{.book = book_of({"e2e4", "d2d4"})};
  options.rules.adjudication.most_moves = 3;
  const auto player = [] { return std::make_unique<Picker>([](const Game&) { return 0; }); };
  std::vector<GameOutcome> first;
  run_match(player, player, options, [&](int /*number*/, const PlayedPair& pair) {
    first = outcomes_of(pair);
    return false;
  });
  options.earlier[0] = first;
  EXPECT_THAT(pairs_counted(options), ElementsAre(1));
}

TEST(Repeats, DoNotEndTheMatchOfPlayersWhoVary) {
  Random random(1);
  const auto numbers = pairs_counted({.games = 60, .book = book_of({"e2e4"})},
                                     [&](const Game&) { return random.below(3); });
  EXPECT_EQ(numbers.size(), 30);
  EXPECT_GT(numbers.back(), 29) << "some were repeats";
}

TEST(Openings, AtRandomNeverReachOnePositionTwice) {
  Openings openings({}, false, 1);
  std::set<uint64_t> positions;
  for (int pair = 0; pair < 5000; ++pair) positions.insert(openings.next().position().key());
  EXPECT_EQ(positions.size(), 5000);
}

TEST(Match, CountsPairsInTheirOrderHoweverTheyEnd) {
  const auto book = book_of({"e2e4", "d2d4", "c2c4"});
  std::latch third_begun(2);  // both of its games
  const auto first_is_slow = [&](const Game& game) {
    if (game.position().key() == book[0].position().key()) third_begun.wait();
    if (game.position().key() == book[2].position().key()) third_begun.count_down();
    return 0;
  };
  EXPECT_THAT(pairs_counted({.games = 6, .games_at_once = 3, .book = book}, first_is_slow),
              ElementsAre(0, 1, 2));
}

}  // namespace
}  // namespace shahmat
