#pragma once

#include <span>
#include <unordered_set>

#include "engine/board/game.h"

namespace shahmat {

// The openings of a match's pairs, in order. No position comes twice until a book begins again.
class Openings {
 public:
  // Random ones if the book is empty. It must outlive this object.
  Openings(std::span<const Game> book, bool chess960, uint64_t seed, bool goes_past_book = false);

  Game next();
  bool is_reused_by(int pair_number) const {
    return !goes_past_book_ && pair_number >= std::ssize(book_);
  }

 private:
  bool is_new(const Game& opening) { return positions_.insert(opening.position().key()).second; }

  std::vector<const Game*> book_;
  bool chess960_, goes_past_book_;
  uint64_t seed_;
  size_t given_ = 0;
  std::unordered_set<uint64_t> positions_;
};

}  // namespace shahmat
