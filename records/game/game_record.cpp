#include "records/game/game_record.h"

#include <algorithm>
#include <iomanip>

#include "base/error.h"
#include "engine/board/movegen.h"
#include "records/game/policy_code.h"

namespace shahmat {
namespace {

void check_ending(const GameRecord& record, const Game& game) {
  const bool by_the_rules = record.ending < Ending::Resignation;
  if (record.ending == Ending::None
          ? record.result != Result::Draw
          : by_the_rules && (game.ending() != record.ending || game.result() != record.result)) {
    throw InputError("a game's result does not follow from its moves");
  }
}

}  // namespace

std::string to_text(const GameId& id) {
  return concat(std::hex, std::setfill('0'), std::setw(16), id.stream, std::dec, '-', id.number);
}

size_t GameRecord::trained_positions() const {
  return std::ranges::count(moves, true, &MoveRecord::train);
}

std::array<uint8_t, kMaxMoves> canonical_ranks(std::span<const Move> moves) {
  // Counting in fixed blocks vectorises, and beats a sort at these sizes.
  constexpr size_t kBlock = 32;
  const size_t padded = (moves.size() + kBlock - 1) / kBlock * kBlock;
  std::array<uint16_t, kMaxMoves> keys;
  std::ranges::transform(moves, keys.begin(), &Move::bits);
  std::fill(keys.begin() + moves.size(), keys.begin() + padded, 0);
  std::array<uint8_t, kMaxMoves> ranks;
  for (size_t block = 0; block < padded; block += kBlock) {
    std::array<uint16_t, kBlock> smaller{};
    for (const Move move : moves) {
      for (size_t i = 0; i < kBlock; ++i) smaller[i] += move.bits() < keys[block + i] ? 1 : 0;
    }
    for (size_t i = 0; i < kBlock; ++i) ranks[block + i] = static_cast<uint8_t>(smaller[i]);
  }
  return ranks;
}

void replay(const GameRecord& record, const PlyVisitor& visit) {
  Game game(record.start);
  std::span<const uint8_t> unread = record.policy;
  MoveList moves;
  std::array<uint8_t, kMaxMoves> policy;
  for (const MoveRecord& entry : record.moves) {
    generate_legal_moves(game.position(), moves);
    if (std::ranges::count(moves, entry.move) == 0) throw InputError("a game has an illegal move");
    const size_t size = entry.policy_size;
    if (size > unread.size() || (size != moves.size() && size != 0)) {
      throw InputError("a policy target does not fit its position");
    }
    if (visit && entry.is_own_target()) {
      for (size_t i = 0; i < moves.size(); ++i) policy[i] = moves[i] == entry.move ? 0 : kLeastCode;
      visit(game.position(), moves, {policy.data(), moves.size()});
    } else if (visit) {
      const auto ranks = canonical_ranks(moves);
      for (size_t i = 0; i < size; ++i) policy[i] = unread[ranks[i]];
      visit(game.position(), moves, {policy.data(), size});
    }
    unread = unread.subspan(size);
    game.play(entry.move);
  }
  if (!unread.empty()) throw InputError("a game has more policy targets than moves");
  check_ending(record, game);
}

}  // namespace shahmat
