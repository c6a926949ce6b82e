#include "training/window/replay_window.h"

#include <algorithm>

#include "base/error.h"
#include "engine/board/movegen.h"
#include "engine/board/symmetry.h"
#include "records/game/policy_code.h"

namespace shahmat {
namespace {

constexpr float kUnits = 65535;
constexpr Wdl kNoTarget{0, 0, 0};

bool is_target(const Wdl& value) { return value.win + value.draw + value.loss > 0; }

uint16_t to_units(float probability) {
  return static_cast<uint16_t>(std::rint(probability * kUnits));
}

Wdl blended(const Wdl& from, const Wdl& to, float share) {
  if (!is_target(from) || !is_target(to)) return is_target(to) ? to : from;
  return {std::lerp(from.win, to.win, share), std::lerp(from.draw, to.draw, share),
          std::lerp(from.loss, to.loss, share)};
}

void apply_random_symmetry(std::vector<Position>& history, MoveList& moves, Random& random) {
  // Pawns and castling rights only ever go, so the oldest position allows the least.
  const Symmetry symmetry(static_cast<int>(random.below(Symmetry::count_for(history.front()))));
  if (symmetry.is_identity()) return;
  for (Position& position : history) position = symmetry(position);
  for (Move& move : moves) move = symmetry(move);
}

}  // namespace

uint64_t WindowOptions::span(uint64_t positions_so_far) const {
  return initial + static_cast<uint64_t>(growth * static_cast<double>(positions_so_far));
}

uint64_t WindowOptions::capacity(uint64_t positions_so_far) const {
  return std::min(max, span(positions_so_far));
}

std::vector<Wdl> value_targets(const GameRecord& game, float lambda) {
  std::vector<Wdl> targets(game.moves.size());
  if (targets.empty()) return targets;
  const Color last_mover = targets.size() % 2 == 1 ? game.start.mover() : ~game.start.mover();
  Wdl next = Wdl::from_value(static_cast<float>(value_for(last_mover, game.result)),
                             game.result == Result::Draw ? 1 : 0);
  if (game.ending == Ending::LengthLimit) next = game.moves.back().value;
  if (!game.known_result()) next = kNoTarget;
  for (size_t ply = targets.size(); ply-- > 0; next = next.flipped()) {
    if (game.moves[ply].simulations > 0) next = blended(game.moves[ply].value, next, lambda);
    targets[ply] = next;
  }
  return targets;
}

std::vector<Leaf> ReplayWindow::teachers_outputs(const GameRecord& game) const {
  std::vector<Position> history;
  history.reserve(game.moves.size());  // the leaves point into it
  std::vector<Leaf> leaves(game.moves.size());
  std::vector<Leaf*> wanted;
  replay(game, [&](const Position& position, const MoveList& moves, std::span<const uint8_t>) {
    Leaf& leaf = leaves[history.size()];
    if (game.moves[history.size()].train) wanted.push_back(&leaf);
    history.push_back(position);
    leaf.history = history;
    leaf.moves = moves;
  });
  if (wanted.empty()) return leaves;
  teacher_->submit(wanted);
  teacher_->collect();
  if (!std::ranges::all_of(wanted, &Leaf::is_finite))
    throw Error("the teacher's output is not finite");
  return leaves;
}

void ReplayWindow::blend_in(const Leaf& taught, Wdl& value, std::span<uint8_t> policy) const {
  value = blended(value, taught.wdl, options_.teacher_share);
  std::array<float, kMaxMoves> target;
  decode_policy(policy, target.data());
  for (size_t i = 0; i < policy.size(); ++i)
    target[i] = std::lerp(target[i], taught.priors[i], options_.teacher_share);
  encode_policy({target.data(), policy.size()}, policy.data());
}

void ReplayWindow::add_game(const GameRecord& game, Shard& shard) const {
  // By the game's id, so that no game is ever on both sides.
  const Split split =
      Random(derive_seed(game.id.stream, game.id.number)).chance(options_.held_out_share)
          ? HeldOut
          : Training;
  std::vector<Wdl> targets = value_targets(game, options_.value_lambda);
  const std::vector<Leaf> taught = teacher_ ? teachers_outputs(game) : std::vector<Leaf>();
  const bool reached_its_end = game.known_result() && game.ending < Ending::Resignation;
  size_t ply = 0;
  replay(game, [&](const Position& position, const MoveList&, std::span<const uint8_t> policy) {
    const size_t policy_start = shard.policy.size();
    shard.policy.insert(shard.policy.end(), policy.begin(), policy.end());
    if (teacher_ && game.moves[ply].train)
      blend_in(taught[ply], targets[ply], std::span(shard.policy).subspan(policy_start));
    const auto moves_left =
        static_cast<int16_t>(std::min<size_t>(game.moves.size() - ply, INT16_MAX));
    shard.entries.push_back({.position = PackedPosition(position),
                             .policy_start = static_cast<uint32_t>(policy_start),
                             .win = to_units(targets[ply].win),
                             .loss = to_units(targets[ply].loss),
                             .moves_left = reached_its_end ? moves_left : int16_t{-1},
                             .earlier_positions = static_cast<uint8_t>(std::min(ply, kMaxHistory)),
                             .has_value = is_target(targets[ply])});
    if (game.moves[ply++].train)
      shard.members[split].push_back(static_cast<uint32_t>(shard.entries.size() - 1));
  });
}

void ReplayWindow::add(const std::string& name, std::span<const GameRecord> games) {
  Shard shard{name, {}, {}, {}};
  for (const GameRecord& game : games) add_game(game, shard);
  shard.entries.shrink_to_fit();
  shard.policy.shrink_to_fit();
  for (auto& members : shard.members) members.shrink_to_fit();
  shards_.push_back(std::move(shard));
  count_members(shards_.back());
}

void ReplayWindow::trim(uint64_t positions_so_far) {
  const uint64_t capacity = options_.capacity(positions_so_far);
  while (!shards_.empty() &&
         size(Training) - shards_.front().members[Training].size() >= capacity) {
    shards_.pop_front();
    for (const Split split : {Training, HeldOut}) {
      dropped_[split] = ends_[split].front();
      ends_[split].erase(ends_[split].begin());
    }
  }
}

void ReplayWindow::remove_if(const std::function<bool(const std::string&)>& unwanted) {
  std::erase_if(shards_, [&](const Shard& shard) { return unwanted(shard.name); });
  ends_ = {};
  for (const Shard& shard : shards_) count_members(shard);
}

void ReplayWindow::count_members(const Shard& newest) {
  for (const Split split : {Training, HeldOut})
    ends_[split].push_back(dropped_[split] + size(split) + newest.members[split].size());
}

size_t ReplayWindow::bytes() const {
  size_t total = 0;
  for (const Shard& shard : shards_) {
    total +=
        sizeof(Shard) + shard.entries.capacity() * sizeof(Entry) + shard.policy.capacity() +
        (shard.members[Training].capacity() + shard.members[HeldOut].capacity()) * sizeof(uint32_t);
  }
  return total;
}

std::vector<std::string> ReplayWindow::shard_names() const {
  std::vector<std::string> names;
  names.reserve(shards_.size());
  for (const Shard& shard : shards_) names.push_back(shard.name);
  return names;
}

void ReplayWindow::sample(Split split, size_t count, bool augment, Random& random,
                          TrainingBatch& batch) const {
  std::vector<Draw> draws(count);
  for (Draw& draw : draws) {
    draw.random = Random(random());
    draw.number = draw.random.below(size(split));
  }
  fill(split, draws, augment, batch);
}

void ReplayWindow::gather(Split split, std::span<const uint64_t> numbers, bool augment,
                          Random& random, TrainingBatch& batch) const {
  std::vector<Draw> draws;
  draws.reserve(numbers.size());
  for (const uint64_t number : numbers) draws.push_back({number, Random(random())});
  fill(split, draws, augment, batch);
}

void ReplayWindow::fill(Split split, std::span<Draw> draws, bool augment,
                        TrainingBatch& batch) const {
  // Each draw misses the cache three times in a chain. Taking the batch a link at a time lets the
  // misses of different draws overlap.
  const std::vector<uint64_t>& ends = ends_[split];
  for (Draw& draw : draws) {
    const uint64_t number = dropped_[split] + draw.number;
    const auto end = std::ranges::upper_bound(ends, number);
    draw.shard = &shards_[end - ends.begin()];
    draw.member = &draw.shard->members[split][*end - 1 - number];
    __builtin_prefetch(draw.member);
  }
  for (Draw& draw : draws) {
    draw.entry = &draw.shard->entries[*draw.member];
    __builtin_prefetch(draw.entry);
  }
  for (const Draw& draw : draws) __builtin_prefetch(&draw.shard->policy[draw.entry->policy_start]);

  batch.inputs.clear();
  batch.policy.clear();
  batch.wdl.clear();
  batch.moves_left.clear();
  std::vector<Position> history;
  MoveList moves;
  std::array<float, kMaxMoves> policy;
  for (Draw& draw : draws) {
    const Entry& entry = *draw.entry;
    history.clear();
    for (size_t back =
             std::min<size_t>(entry.earlier_positions + 1, batch.inputs.encoder->history_length);
         back-- > 0;) {
      history.push_back((draw.entry - back)->position.unpack());
    }
    generate_legal_moves(history.back(), moves);
    if (augment) apply_random_symmetry(history, moves, draw.random);
    batch.inputs.add(history, moves);

    decode_policy({&draw.shard->policy[entry.policy_start], moves.size()}, policy.data());
    batch.policy.insert(batch.policy.end(), policy.begin(), policy.begin() + moves.size());
    const float win = static_cast<float>(entry.win) / kUnits;
    const float loss = static_cast<float>(entry.loss) / kUnits;
    batch.wdl.insert(batch.wdl.end(),
                     {win, entry.has_value ? std::max(0.0F, 1 - win - loss) : 0, loss});
    batch.moves_left.push_back(entry.moves_left);
  }
}

}  // namespace shahmat
