#include <algorithm>
#include <cmath>

#include "nn/v6/v6_games.h"
#include "nn/v6/v6_record.h"
#include "records/game/policy_code.h"

namespace shahmat {
namespace {

void put_position(History history, v6::Record& record) {
  const PackedPlanes packed = encode_planes(history, HistoryFill::No);
  for (int plane = 0; plane < kHistoryPlanes; ++plane)
    record.planes[plane] = v6::mirror_files(packed.planes[plane]);
  for (int right = 0; right < 4; ++right)
    record.castling[right] = packed.planes[kHistoryPlanes + right] != 0 ? 1 : 0;
  record.black_to_move = history.back().mover() == Black ? 1 : 0;
  record.halfmove_clock = std::min<int64_t>(packed.halfmove_clock, UINT8_MAX);
}

void put_policy(const MoveList& moves, Color mover, const float* policy, v6::Record& record) {
  record.probabilities.fill(-1);
  for (size_t i = 0; i < moves.size(); ++i)
    record.probabilities[policy_index(moves[i], mover)] = policy[i];
  record.best_index =
      policy_index(moves[std::max_element(policy, policy + moves.size()) - policy], mover);
}

// We keep one value a move, which stands for the root's, the best move's and the played move's.
void put_values(const GameRecord& game, size_t ply, Color mover, v6::Record& record) {
  const MoveRecord& entry = game.moves[ply];
  record.root_q = record.best_q = record.played_q = entry.value.value();
  record.root_d = record.best_d = record.played_d = entry.value.draw;
  record.root_m = record.best_m = record.played_m = record.plies_left =
      static_cast<float>(game.moves.size() - ply);
  record.network_q = record.network_d = record.network_m = NAN;
  record.result_q = static_cast<float>(value_for(mover, game.result));
  record.result_d = game.result == Result::Draw ? 1 : 0;
  record.visits = entry.simulations;
  record.played_index = policy_index(entry.move, mover);
  record.surprise = entry.surprise;
  if (!entry.train) record.flags |= v6::Deleted;
  if (game.ending == Ending::LengthLimit) record.flags |= v6::LengthLimit;
  if (game.ending >= Ending::Resignation) record.flags |= v6::Adjudicated;
}

}  // namespace

std::string encode_v6(const GameRecord& game) {
  std::string bytes;
  std::vector<Position> history;
  size_t policy_start = 0;
  replay(game,
         [&](const Position& position, const MoveList& moves, std::span<const uint8_t> codes) {
           history.push_back(position);
           if (codes.empty()) return;
           std::array<float, kMaxMoves> policy;
           decode_policy(codes, policy.data());
           const size_t stored = game.moves[history.size() - 1].policy_size;
           if (!game.exact_policy.empty() && stored > 0) {
             const auto ranks = canonical_ranks(moves);
             for (size_t i = 0; i < moves.size(); ++i)
               policy[i] = game.exact_policy[policy_start + ranks[i]];
           }
           policy_start += stored;

           v6::Record record{};
           record.version = v6::kVersion;
           record.input_format = v6::kClassicalInput;
           put_position(history, record);
           put_policy(moves, position.mover(), policy.data(), record);
           put_values(game, history.size() - 1, position.mover(), record);
           bytes.append(reinterpret_cast<const char*>(&record), v6::kRecordBytes);
         });
  return bytes;
}

}  // namespace shahmat
