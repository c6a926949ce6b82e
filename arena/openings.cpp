#include "arena/openings.h"

namespace shahmat {

Openings::Openings(std::span<const Game> book, bool chess960, uint64_t seed, bool goes_past_book)
    : chess960_(chess960), goes_past_book_(goes_past_book || book.empty()), seed_(seed) {
  for (const Game& opening : book) {
    if (is_new(opening)) book_.push_back(&opening);
  }
}

Game Openings::next() {
  const size_t number = given_++;
  if (number < book_.size() || !goes_past_book_) return *book_[number % book_.size()];
  // Four plies reach only 72,078 positions, too few for a long match.
  constexpr int kMostExtensions = 8;
  Random random(derive_seed(seed_, number));
  Game opening(chess960_ ? Position::chess960(static_cast<int>(random.below(960)))
                         : Position::standard());
  if (!book_.empty()) opening = *book_[number % book_.size()];
  play_random_moves(opening, chess960_ || !book_.empty() ? 2 : 4, random);
  for (int added = 0; !is_new(opening) && added < kMostExtensions; ++added)
    play_random_moves(opening, 2, random);
  return opening;
}

}  // namespace shahmat
