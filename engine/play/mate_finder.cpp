#include "engine/play/mate_finder.h"

#include <algorithm>

#include "engine/board/movegen.h"
#include "engine/search/repetition.h"

namespace shahmat {
namespace {

constexpr uint64_t kPositionsBetweenLooks = 2048;

void move_to_front(MoveList& moves, Move move) {
  if (Move* found = std::ranges::find(moves, move); found != moves.end())
    std::swap(*found, moves[0]);
}

void set_line(std::vector<Move>& line, Move first, const std::vector<Move>& rest) {
  line.assign(1, first);
  line.insert(line.end(), rest.begin(), rest.end());
}

}  // namespace

MateFinder::MateFinder(History history, const MoveList& first_moves) : first_moves_(first_moves) {
  history = history.last(std::min<size_t>(history.back().halfmove_clock() + 1, history.size()));
  line_.assign(history.begin(), history.end());
  root_length_ = line_.size();
}

std::vector<Move> MateFinder::find(int most_plies, uint64_t positions,
                                   const std::function<bool()>& interrupted) {
  positions_left_ = positions;
  interrupted_ = &interrupted;
  for (; next_plies_ <= most_plies; next_plies_ += 2) {
    mates_.resize(next_plies_ + 1);
    last_success_.resize(next_plies_ + 1, Move::none());
    if (can_mate(next_plies_, first_moves_)) {
      first_moves_.resize(std::ranges::remove(first_moves_, mates_[0][0]).begin() -
                          first_moves_.begin());
      return mates_[0];
    }
    if (positions_left_ == 0) break;
  }
  return {};
}

// Returns false, without entering, once the search has to end.
bool MateFinder::enter(Move move) {
  if (positions_left_ == 0) return false;
  if (--positions_left_ % kPositionsBetweenLooks == 0 && (*interrupted_)()) positions_left_ = 0;
  extend(line_, move);
  return true;
}

bool MateFinder::can_mate(int plies, MoveList moves) {
  const size_t at = ply();
  move_to_front(moves, last_success_[at]);
  for (const Move move : moves) {
    if (!enter(move)) break;
    const bool mates = is_mated(plies - 1);
    line_.pop_back();
    if (!mates) continue;
    last_success_[at] = move;
    set_line(mates_[at], move, mates_[at + 1]);
    return true;
  }
  return false;
}

bool MateFinder::is_mated(int plies) {
  const size_t at = ply();
  const auto is_drawn = [&] {
    return ending_of(line_.back(), true) != Ending::None || cycle_start(line_, root_length_) > 0;
  };
  mates_[at].clear();
  if (plies == 0) return line_.back().in_check() && count_legal_moves(line_.back()) == 0;
  MoveList moves = legal_moves(line_.back());
  if (moves.empty()) return line_.back().in_check();
  if (is_drawn()) return false;
  move_to_front(moves, last_success_[at]);
  return std::ranges::all_of(moves, [&](Move move) {
    if (!enter(move)) return false;
    const bool fails = !is_drawn() && can_mate(plies - 1, legal_moves(line_.back()));
    line_.pop_back();
    if (!fails) {
      last_success_[at] = move;
      return false;
    }
    if (mates_[at + 1].size() >= mates_[at].size()) set_line(mates_[at], move, mates_[at + 1]);
    return true;
  });
}

}  // namespace shahmat
