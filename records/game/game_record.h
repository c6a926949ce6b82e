#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/board/game.h"
#include "engine/search/evaluator.h"

namespace shahmat {

// A random number for the thread that played the game, and a count of that thread's games.
struct GameId {
  uint64_t stream = 0;
  uint64_t number = 0;

  auto operator<=>(const GameId&) const = default;
};

std::string to_text(const GameId& id);

// A move, and what the search thought of the position before it.
struct MoveRecord {
  Move move = Move::none();
  uint8_t policy_size = 0;  // the number of legal moves, or 0 if there was no search
  bool train = false;
  uint32_t simulations = 0;
  Wdl value{};         // for the mover
  float surprise = 0;  // KL(policy target, prior) in nats

  // As in games from PGN: with no search, the policy target is the move that was played.
  bool is_own_target() const { return train && policy_size == 0; }
};

// Chess, not tensors: any network can learn from it.
struct GameRecord {
  GameId id;
  Position start = Position::standard();
  Result result = Result::Draw;
  Ending ending = Ending::None;    // which stays for a game that broke off, and has no result
  std::vector<uint64_t> networks;  // ids of those that played, in order
  bool from_zero = true;
  bool played_out = false;  // resignation was off
  std::vector<MoveRecord> moves;
  // Each move's policy target in turn: a code (policy_code.h) for each legal move, in Move's order.
  std::vector<uint8_t> policy;
  // The same before rounding, kept for Lc0's games so that they export as they came; else empty.
  std::vector<float> exact_policy;

  size_t trained_positions() const;
  std::optional<Result> known_result() const {
    return ending == Ending::None ? std::nullopt : std::optional(result);
  }
};

using GameSink = std::function<void(GameRecord&&)>;

// One position of a game being replayed. `policy` is empty, or has a code for each of `moves`.
using PlyVisitor = std::function<void(const Position& position, const MoveList& moves,
                                      std::span<const uint8_t> policy)>;

// Plays the record through. Throws InputError if it breaks the rules or contradicts itself.
void replay(const GameRecord& record, const PlyVisitor& visit = {});

// For each move, how many of the others come before it in the canonical order.
std::array<uint8_t, kMaxMoves> canonical_ranks(std::span<const Move> moves);

}  // namespace shahmat
