#include "records/file/shard.h"

#include <google/protobuf/io/coded_stream.h>
#include <zstd.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>
#include <utility>

#include "base/error.h"
#include "engine/notation/fen.h"
#include "engine/notation/move_text.h"
#include "records/file/games.pb.h"

namespace shahmat {
namespace {

// Version 1 lacked games without a result, and moves that are their own target.
constexpr uint32_t kVersion = 2;
constexpr uint64_t kMaxShardBytes = uint64_t{512} << 20;
constexpr uint64_t kMaxGameBytes = 32 << 20;
constexpr size_t kMaxShardGames = 1 << 18;
constexpr size_t kMaxShardPlies = 1 << 23;
constexpr uint32_t kValueUnits = 4096;
constexpr float kSurpriseUnits = 32;

[[noreturn, gnu::noinline]] void refuse_value(float value) {
  throw Error("refused to store the value ", value, " in a game");
}

uint32_t to_units(float value, float units, float most) {
  if (std::isnan(value) || value < 0 || value > most) refuse_value(value);
  return static_cast<uint32_t>(std::rint(value * units));
}

bool needs_version_2(const GameRecord& game) {
  return !game.known_result() || std::ranges::any_of(game.moves, &MoveRecord::is_own_target);
}

void to_message(const GameRecord& record, proto::Game& game) {
  static const std::string standard_fen = to_fen(Position::standard(), CastlingStyle::Shredder);
  game.set_id_stream(record.id.stream);
  game.set_id_number(record.id.number);
  if (const std::string fen = to_fen(record.start, CastlingStyle::Shredder); fen != standard_fen)
    game.set_start_fen(fen);
  game.set_result(static_cast<int>(record.result));
  game.set_ending(static_cast<uint32_t>(record.ending));
  game.mutable_networks()->Add(record.networks.begin(), record.networks.end());
  game.set_from_zero(record.from_zero);
  game.set_played_out(record.played_out);
  const size_t plies = record.moves.size();
  const auto sized = [&](auto* list) {
    list->Reserve(static_cast<int>(plies));
    return std::span(list->AddNAlreadyReserved(static_cast<int>(plies)), plies);
  };
  const std::span moves = sized(game.mutable_moves());
  const std::span simulations = sized(game.mutable_simulations());
  const std::span wins = sized(game.mutable_win());
  const std::span losses = sized(game.mutable_loss());
  const std::span surprises = sized(game.mutable_surprise());
  const std::span policy_sizes = sized(game.mutable_policy_sizes());
  const std::span train = sized(game.mutable_train());
  for (size_t ply = 0; ply < plies; ++ply) {
    const MoveRecord& entry = record.moves[ply];
    const uint32_t win = std::min(to_units(entry.value.win, kValueUnits, 1.01F), kValueUnits);
    moves[ply] = entry.move.bits();
    simulations[ply] = entry.simulations;
    wins[ply] = win;
    losses[ply] = std::min(to_units(entry.value.loss, kValueUnits, 1.01F), kValueUnits - win);
    surprises[ply] = to_units(entry.surprise, kSurpriseUnits, 1000);
    policy_sizes[ply] = entry.policy_size;
    train[ply] = entry.train;
  }
  game.mutable_policy()->assign(reinterpret_cast<const char*>(record.policy.data()),
                                record.policy.size());
  game.mutable_exact_policy()->Add(record.exact_policy.begin(), record.exact_policy.end());
}

MoveRecord move_from_message(const proto::Game& game, int ply) {
  if (game.moves(ply) > UINT16_MAX || game.policy_sizes(ply) > UINT8_MAX ||
      uint64_t{game.win(ply)} + game.loss(ply) > kValueUnits) {
    throw InputError("a move has a value out of range");
  }
  const float win = static_cast<float>(game.win(ply)) / kValueUnits;
  const float loss = static_cast<float>(game.loss(ply)) / kValueUnits;
  return {.move = Move::from_bits(static_cast<uint16_t>(game.moves(ply))),
          .policy_size = static_cast<uint8_t>(game.policy_sizes(ply)),
          .train = game.train(ply),
          .simulations = game.simulations(ply),
          .value = {win, 1 - win - loss, loss},
          .surprise = static_cast<float>(game.surprise(ply)) / kSurpriseUnits};
}

GameRecord from_message(const proto::Game& game) {
  if (std::cmp_greater(game.moves_size(), kMaxGamePlies))
    throw InputError("a game is past the limit of ", kMaxGamePlies, " plies");
  if (std::cmp_greater(game.networks_size(), kMaxGamePlies))
    throw InputError("a game names more than the limit of ", kMaxGamePlies, " networks");
  for (const int size : {game.simulations_size(), game.win_size(), game.loss_size(),
                         game.surprise_size(), game.policy_sizes_size(), game.train_size()}) {
    if (size != game.moves_size()) throw InputError("a game's lists differ in length");
  }
  if (game.result() < -1 || game.result() > 1 || game.ending() >= kEndings)
    throw InputError("a game has an unknown result");
  GameRecord record;
  record.id = {game.id_stream(), game.id_number()};
  if (!game.start_fen().empty()) record.start = parse_fen(game.start_fen());
  record.result = static_cast<Result>(game.result());
  record.ending = static_cast<Ending>(game.ending());
  record.networks.assign(game.networks().begin(), game.networks().end());
  record.from_zero = game.from_zero();
  record.played_out = game.played_out();
  record.moves.reserve(game.moves_size());
  for (int ply = 0; ply < game.moves_size(); ++ply)
    record.moves.push_back(move_from_message(game, ply));
  record.policy.assign(game.policy().begin(), game.policy().end());
  record.exact_policy.assign(game.exact_policy().begin(), game.exact_policy().end());
  if (!record.exact_policy.empty() && record.exact_policy.size() != record.policy.size())
    throw InputError("a game's lists differ in length");
  return record;
}

std::string compress(std::string_view plain) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string packed(ZSTD_compressBound(plain.size()), '\0');
  const size_t size =
      ZSTD_compress2(context.get(), packed.data(), packed.size(), plain.data(), plain.size());
  if (ZSTD_isError(size) != 0) throw Error("zstd failed: ", ZSTD_getErrorName(size));
  packed.resize(size);
  return packed;
}

struct Decompressed {
  std::unique_ptr<uint8_t[]> bytes;
  size_t size;
};

Decompressed decompress(std::string_view packed) {
  const uint64_t size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size >= ZSTD_CONTENTSIZE_ERROR)
    throw InputError("not a shard of games, or its start is damaged; data import reads PGN and V6");
  if (size > kMaxShardBytes)
    throw InputError("it unpacks to more than the limit of ", kMaxShardBytes >> 20, " MB");
  // Not cleared first, so that a size that is only claimed takes no memory.
  auto bytes = std::make_unique_for_overwrite<uint8_t[]>(size);
  const size_t status = ZSTD_decompress(bytes.get(), size, packed.data(), packed.size());
  if (ZSTD_isError(status) != 0)
    throw InputError("damaged or cut short (", ZSTD_getErrorName(status), ")");
  return {std::move(bytes), size};
}

// The Shard message's fields, with its games still encoded. Parsed whole, a few bytes of zstd
// could take gigabytes before any limit was looked at.
struct ShardFields {
  uint32_t version = 0;
  std::vector<std::span<const uint8_t>> games;
};

ShardFields fields_of(std::span<const uint8_t> bytes) {
  constexpr uint32_t kVersionTag = proto::Shard::kVersionFieldNumber << 3;
  constexpr uint32_t kGameTag = proto::Shard::kGamesFieldNumber << 3 | 2;
  google::protobuf::io::CodedInputStream input(bytes.data(), static_cast<int>(bytes.size()));
  ShardFields fields;
  while (std::cmp_less(input.CurrentPosition(), bytes.size())) {
    const uint32_t tag = input.ReadTag();
    uint32_t number = 0;
    if ((tag != kVersionTag && tag != kGameTag) || !input.ReadVarint32(&number))
      throw InputError("not a shard of games");
    if (tag == kVersionTag) {
      if (number > kVersion) throw NewerFormatError("games", number, kVersion);
      fields.version = number;
      continue;
    }
    const std::span<const uint8_t> rest = bytes.subspan(input.CurrentPosition());
    if (number > rest.size()) throw InputError("not a shard of games");
    if (number > kMaxGameBytes)
      throw InputError("a game is past the limit of ", kMaxGameBytes >> 20, " MB");
    if (fields.games.size() == kMaxShardGames)
      throw InputError("it has more than the limit of ", kMaxShardGames, " games");
    fields.games.push_back(rest.first(number));
    input.Skip(static_cast<int>(number));
  }
  if (fields.version == 0) throw InputError("not a shard of games");
  return fields;
}

}  // namespace

std::string encode_shard(std::span<const GameRecord> games) {
  proto::Shard shard;
  shard.set_version(kVersion);
  std::string plain = shard.SerializeAsString();
  // Messages that follow each other are read as one. A game at a time, the memory is reused.
  for (const GameRecord& record : games) {
    shard.Clear();
    to_message(record, *shard.add_games());
    shard.AppendToString(&plain);
  }
  return compress(plain);
}

std::vector<GameRecord> decode_shard(std::string_view bytes) {
  const Decompressed plain = decompress(bytes);
  const ShardFields fields = fields_of({plain.bytes.get(), plain.size});
  std::vector<GameRecord> games;
  games.reserve(fields.games.size());
  proto::Game game;
  size_t plies = 0;
  for (const std::span<const uint8_t> encoded : fields.games) {
    if (!game.ParseFromArray(encoded.data(), static_cast<int>(encoded.size())))
      throw InputError("not a shard of games");
    plies += game.moves_size();
    if (plies > kMaxShardPlies)
      throw InputError("it has more than the limit of ", kMaxShardPlies, " plies");
    games.push_back(from_message(game));
    if (fields.version < 2 && needs_version_2(games.back()))
      throw InputError("a game lacks its ending or a policy target");
  }
  return games;
}

std::vector<GameRecord> read_shard(const fs::path& path) {
  const std::string bytes = read_file(path, kMaxShardBytes);
  return naming(path.string(), [&] { return decode_shard(bytes); });
}

std::vector<GameRecord> read_checked_shard(const fs::path& path) {
  std::vector<GameRecord> games = read_shard(path);
  for (const GameRecord& game : games) naming(path.string(), [&] { replay(game); });
  return games;
}

std::vector<fs::path> shards_in(std::span<const std::string> paths) {
  std::vector<fs::path> shards;
  for (const std::string& path : paths) {
    const std::vector<fs::path> found = find_shards(path);
    if (found.empty()) throw InputError(path, " holds no games");
    shards.insert(shards.end(), found.begin(), found.end());
  }
  return shards;
}

std::vector<fs::path> find_shards(const fs::path& path) {
  if (!fs::exists(path)) throw InputError(path.string(), ": no such file or directory");
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> shards;
  for (const std::string& name : list_names(path)) {
    if (name.ends_with(kShardSuffix)) {
      shards.push_back(path / name);
    } else if (fs::is_directory(path / name)) {
      std::ranges::move(find_shards(path / name), std::back_inserter(shards));
    }
  }
  return shards;
}

}  // namespace shahmat
