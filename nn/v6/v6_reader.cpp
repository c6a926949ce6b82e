#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "engine/board/movegen.h"
#include "engine/notation/move_text.h"
#include "engine/notation/pgn.h"
#include "nn/v6/v6_games.h"
#include "nn/v6/v6_position.h"
#include "records/game/policy_code.h"

namespace shahmat {
namespace {

constexpr float kLargestSurprise = 1000;
constexpr size_t kMostBadRecords = 1000;

v6::Record parse_record(std::string_view bytes) {
  if (!looks_like_lc0_records(bytes)) throw InputError("it is not a record of Lc0's training data");
  v6::Record record{};
  std::memcpy(&record, bytes.data(), bytes.size());
  if (record.version != v6::kVersion)
    throw InputError("it is in Lc0's format V", record.version, "; only V6 is supported");
  if (bytes.size() < v6::kRecordBytes) throw InputError("it is cut short");
  if (record.input_format != v6::kClassicalInput) {
    throw InputError("it has Lc0's input format ", record.input_format,
                     "; only format 1, the classical 112 planes, is supported");
  }
  return record;
}

Wdl chances(float value, float draw) {
  constexpr float kSlack = 0.01F;
  if (!std::isfinite(value + draw) || draw < -kSlack || std::abs(value) + draw > 1 + 10 * kSlack)
    throw InputError("its values are not probabilities");
  return Wdl::from_value(std::clamp(value, -1.0F, 1.0F),
                         std::clamp(draw, 0.0F, 1 - std::min(std::abs(value), 1.0F)));
}

class GameBuilder {
 public:
  explicit GameBuilder(const v6::Record& first) : game_(v6::game_up_to(first)) {
    record_.start = game_.start();
    record_.from_zero = false;
    for (const Move move : game_.moves()) record_.moves.push_back({.move = move});
    // From its content, so that a game imported twice is known for the same.
    mix(game_.position().key());
  }

  bool goes_on_with(const v6::Record& next) const { return v6::shows(next, game_.position()); }

  bool has_ended() const { return game_.ending() != Ending::None; }
  bool begins_in_the_middle() const { return record_.moves.at(0).policy_size == 0; }

  void add(const v6::Record& from) {
    if (record_.moves.size() >= kMaxGamePlies)
      throw InputError("its game is past the limit of ", kMaxGamePlies, " plies");
    const Color mover = game_.position().mover();
    MoveList moves = legal_moves(game_.position());
    std::ranges::sort(moves);
    const auto* played = std::ranges::find(moves, int{from.played_index},
                                           [&](Move move) { return policy_index(move, mover); });
    if (played == moves.end()) throw InputError("the move played is not legal");
    add_policy(from, moves);

    record_.moves.push_back(
        {.move = *played,
         .policy_size = static_cast<uint8_t>(moves.size()),
         .train = (from.flags & v6::Deleted) == 0,
         .simulations = from.visits,
         .value = chances(from.root_q, from.root_d),
         .surprise = from.surprise > 0 ? std::min(from.surprise, kLargestSurprise) : 0});
    // Rescoring can give a game's records different results. The last is the game's own.
    const float result = chances(from.result_q, from.result_d).value();
    record_.result = std::abs(result) < 0.5F ? Result::Draw : loss_for(result > 0 ? ~mover : mover);
    record_.ending =
        (from.flags & v6::LengthLimit) != 0 ? Ending::LengthLimit : Ending::Adjudication;
    mix(uint64_t{std::bit_cast<uint32_t>(from.root_q)} << 16 | played->bits());
    game_.play(*played);
  }

  GameRecord finish() {
    record_.result = result_on_the_board(game_).value_or(record_.result);
    if (game_.ending() != Ending::None && game_.result() == record_.result)
      record_.ending = game_.ending();
    // Records made from PGN have no values, so their games may differ in nothing but these.
    record_.id.number = derive_seed(record_.start.key(), 1 + value_for(White, record_.result));
    for (const uint8_t code : record_.policy)
      record_.id.number = derive_seed(record_.id.number, code);
    return std::move(record_);
  }

 private:
  void mix(uint64_t value) { record_.id.stream = derive_seed(record_.id.stream, value); }

  void add_policy(const v6::Record& from, const MoveList& moves) {
    const size_t legal = std::ranges::count_if(from.probabilities, [](float p) { return p >= 0; });
    const size_t start = record_.exact_policy.size();
    for (const Move move : moves)
      record_.exact_policy.push_back(
          from.probabilities[policy_index(move, game_.position().mover())]);
    const auto policy = std::span(record_.exact_policy).subspan(start);
    if (legal != moves.size() ||
        !std::ranges::all_of(policy, [](float p) { return p >= 0 && p <= 1; }) ||
        std::ranges::max(policy) == 0)
      throw InputError("its policy is not one over the position's legal moves");
    record_.policy.resize(record_.exact_policy.size());
    encode_policy(policy, &record_.policy[start]);
  }

  Game game_;
  GameRecord record_;
};

// Leaves out each game that has a bad record, and goes on with the next.
class RecordReader {
 public:
  explicit RecordReader(const GameSink& sink) : sink_(sink) {}

  void read(const ByteSource& source) {
    for (size_t number = 1;; ++number) {
      bool is_in_step = false;  // the next record would begin where this one ends
      try {
        const std::string bytes = read_up_to(source, v6::kRecordBytes);
        if (bytes.empty()) break;
        is_in_step = number > 1;
        const v6::Record record = parse_record(bytes);
        is_in_step = true;
        add(record);
      } catch (const InputError& error) {
        if (game_ && game_->has_ended()) end_game();
        game_.reset();
        after_fault_ = true;
        if (bad_records_++ == 0) first_fault_ = concat("record ", number, ": ", error.what());
        if (!is_in_step || bad_records_ == kMostBadRecords) break;
      }
    }
    if (game_) end_game();
    if (bad_records_ > 1) throw InputError(first_fault_, "; ", bad_records_ - 1, " more are bad");
    if (bad_records_ > 0) throw InputError(first_fault_);
  }

 private:
  void add(const v6::Record& record) {
    if (game_ && !game_->goes_on_with(record)) end_game();
    // Held aside, so that a record that is half added leaves no game.
    auto game = game_ ? std::move(game_) : std::make_unique<GameBuilder>(record);
    game->add(record);
    game_ = std::move(game);
  }

  void end_game() {
    const auto game = std::move(game_);
    if (!std::exchange(after_fault_, false) || !game->begins_in_the_middle()) sink_(game->finish());
  }

  const GameSink& sink_;
  std::unique_ptr<GameBuilder> game_;
  bool after_fault_ = false;
  size_t bad_records_ = 0;
  std::string first_fault_;
};

}  // namespace

bool looks_like_lc0_records(std::string_view start) {
  return start.size() >= 4 && start[0] >= 3 && start[0] < 32 &&
         start.substr(1, 3) == std::string_view("\0\0\0", 3);
}

void decode_v6(const ByteSource& source, const GameSink& sink) { RecordReader(sink).read(source); }

}  // namespace shahmat
