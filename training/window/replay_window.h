#pragma once

#include <deque>
#include <string>
#include <vector>

#include "records/game/game_record.h"
#include "training/window/packed_position.h"
#include "training/window/training_batch.h"

namespace shahmat {

struct WindowOptions {
  uint64_t initial = 20000;
  double growth = 0.15;
  uint64_t max = 8000000;
  int revisits = 0;
  double held_out_share = 0.01;
  float value_lambda = 0.85F;
  float teacher_share = 0.5F;

  // With what is on the disk alone.
  uint64_t span(uint64_t positions_so_far) const;
  uint64_t capacity(uint64_t positions_so_far) const;
};

// Backwards through the game: `lambda` of the next position's target, and the rest this one's
// search value. A game cut off at the length limit starts from its last search, not from a draw.
// With neither a result nor a search to go by, a target is all zeros, and teaches nothing.
std::vector<Wdl> value_targets(const GameRecord& game, float lambda);

enum Split : uint8_t { Training, HeldOut };

// The newest positions. They come and go a shard at a time.
class ReplayWindow {
 public:
  explicit ReplayWindow(const WindowOptions& options) : options_(options) {}

  // From now on, a share of each target that is added is this evaluator's output. That has none of
  // a short search's noise, so each position teaches more.
  void use_teacher(std::unique_ptr<Evaluator> teacher) { teacher_ = std::move(teacher); }

  // Throws InputError, having added nothing, if a game breaks the rules.
  void add(const std::string& name, std::span<const GameRecord> games);
  // Drops the oldest shards while the rest still fill the capacity.
  void trim(uint64_t positions_so_far);

  void remove_if(const std::function<bool(const std::string& shard)>& unwanted);

  uint64_t size(Split split) const {
    return ends_[split].empty() ? 0 : ends_[split].back() - dropped_[split];
  }
  size_t bytes() const;
  std::vector<std::string> shard_names() const;

  // Draws evenly, with replacement, taking one random number for each position. The split must not
  // be empty.
  void sample(Split split, size_t count, bool augment, Random& random, TrainingBatch& batch) const;
  // The same for chosen positions, whose numbers must be below the split's size.
  void gather(Split split, std::span<const uint64_t> numbers, bool augment, Random& random,
              TrainingBatch& batch) const;

 private:
  struct Entry {
    PackedPosition position;
    uint32_t policy_start;
    uint16_t win, loss;
    int16_t moves_left;
    uint8_t earlier_positions;  // of its game, which are the entries just before it
    bool has_value;
  };
  struct Shard {
    std::string name;
    std::vector<Entry> entries;
    std::vector<uint8_t> policy;  // in the generator's order, which saves sorting at each draw
    std::array<std::vector<uint32_t>, 2> members;
  };

  struct Draw {
    uint64_t number = 0;
    Random random{0};
    const Shard* shard = nullptr;
    const uint32_t* member = nullptr;
    const Entry* entry = nullptr;
  };

  void fill(Split split, std::span<Draw> draws, bool augment, TrainingBatch& batch) const;
  void add_game(const GameRecord& game, Shard& shard) const;
  // For each ply that is trained on, all in one batch. Their histories are gone.
  std::vector<Leaf> teachers_outputs(const GameRecord& game) const;
  void blend_in(const Leaf& taught, Wdl& value, std::span<uint8_t> policy) const;
  void count_members(const Shard& newest);

  WindowOptions options_;
  std::unique_ptr<Evaluator> teacher_;
  std::deque<Shard> shards_;
  std::array<std::vector<uint64_t>, 2> ends_;  // running totals of the shards' members
  std::array<uint64_t, 2> dropped_{};          // those of them that have been trimmed
};

}  // namespace shahmat
