// For libFuzzer: tests/fuzz/run. A reader may refuse its input, but what it accepts must be sound.
#include <zstd.h>

#include <cstdlib>
#include <map>
#include <sstream>

#include "base/error.h"
#include "base/sealed/sealed.h"
#include "base/sealed/sealed.pb.h"
#include "base/unpack/archive_reader.h"
#include "engine/board/movegen.h"
#include "engine/notation/epd_operations.h"
#include "engine/notation/fen.h"
#include "engine/notation/illegal_move.h"
#include "engine/notation/move_text.h"
#include "engine/notation/pgn.h"
#include "engine/notation/pgn_annotations.h"
#include "engine/notation/position_line.h"
#include "engine/search/hash_evaluator.h"
#include "engine/uci/uci_engine.h"
#include "nn/families/registry.h"
#include "nn/file/network_file.h"
#include "nn/lc0/lc0_network.h"
#include "nn/v6/v6_games.h"
#include "records/file/shard.h"
#include "records/json/game_json.h"
#include "records/pgn/pgn_games.h"
#include "training/window/replay_window.h"

namespace shahmat {
namespace {

void require(bool holds, std::string_view what) {
  if (!holds) throw std::logic_error(concat("it is false that ", what));
}

template <typename Read>
auto unless_refused(const Read& read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const InputError&) {
    return std::nullopt;
  } catch (const NewerFormatError&) {
    return std::nullopt;
  }
}

// For a reader that hands on what it reads: a refusal from `use` would pass for the reader's own.
template <typename Item>
std::vector<Item> read_until_refused(const std::function<void(std::vector<Item>&)>& read) {
  std::vector<Item> items;
  unless_refused([&] {
    read(items);
    return true;
  });
  return items;
}

void use_position(const Position& position) {
  require(parse_fen(to_fen(position)).key() == position.key(), "a FEN comes back");
  for (const Move move : legal_moves(position)) {
    require(parse_san(position, to_san(position, move)) == move, "SAN comes back");
    require(find_uci_move(position, to_uci(move)) == move, "a UCI move comes back");
  }
  perft(position, 2);
}

void use_game(const GameRecord& game) {
  const std::string line = json_line_of(game);
  require(
      json_line_of(decode_shard(encode_shard({&game, 1})).at(0)).substr(0, line.find("targets")) ==
          line.substr(0, line.find("targets")),
      "a game comes back from a shard");
  const auto again = parse_pgn(pgn_of(game), [](const std::string& note) { require(false, note); });
  require(std::ranges::equal(again.at(0).moves(), game.moves, {}, {}, &MoveRecord::move),
          "a game comes back from PGN");
  ReplayWindow window({.held_out_share = 0});
  window.add("", {&game, 1});
  if (window.size(Training) == 0) return;
  Random random(1);
  for (const Family* family : families()) {
    TrainingBatch batch(*family->encoders[0]);
    window.sample(Training, 2, true, random, batch);
  }
}

void fuzz_fen(const std::string& text) {
  if (const auto position = unless_refused([&] { return parse_fen(text); }))
    use_position(*position);
}

void fuzz_epd(const std::string& text) {
  looks_like_position_line(text);
  epd_operations(text);
  if (const auto game = unless_refused([&] { return parse_position_line(text); }); game && *game)
    use_position((*game)->position());
}

// A FEN on the first line, and a move on each of the others.
void fuzz_san(const std::string& text) {
  const auto lines = split(text, '\n');
  Position position =
      unless_refused([&] { return parse_fen(lines[0]); }).value_or(Position::standard());
  for (const std::string_view line : lines) {
    const Move judged = judge_move(position, line, line.size() % 3 == 0).move;
    require(!judged || std::ranges::count(legal_moves(position), judged) == 1,
            "the move judged legal is so");
    const auto move = unless_refused([&] { return parse_san(position, line); });
    if (!move) continue;
    require(std::ranges::count(legal_moves(position), *move) == 1, "the move read is legal");
    position.play(*move);
  }
}

void check_annotations(const PgnGame& game) {
  const MoveTree tree = annotated_tree(game);
  size_t nodes = 0;
  const auto count = [&](const PgnGame& again) { nodes += annotated_tree(again).size(); };
  read_pgn(prefixed_source(to_pgn(tree, {}, std::nullopt, game.chess960)),
           {.game = count, .skipped = [](const std::string&) {}, .keeps_tokens = true});
  require(nodes == tree.size(), "every move of a tree is written and read again");
}

void fuzz_pgn(const std::string& bytes) {
  const auto read = [&](std::vector<PgnGame>& games) {
    const auto keep = [&](const PgnGame& game) {
      lower_rating(game.tags);
      seconds_for_forty_moves(game.tags);
      if (games.size() < 3) games.push_back(game);
    };
    read_pgn(unpacked(prefixed_source(bytes)),
             {.game = keep, .skipped = [](const std::string&) {}, .keeps_tokens = true});
  };
  for (const PgnGame& game : read_until_refused<PgnGame>(read)) {
    use_game(record_of(game));
    check_annotations(game);
  }
}

void fuzz_archive(const std::string& bytes) {
  unless_refused([&] {
    // A few bytes can unpack to very many.
    const std::string plain = read_up_to(unpacked(prefixed_source(bytes)), 1 << 20);
    ArchiveReader reader(prefixed_source(plain), ArchiveReader::TarZip);
    while (reader.next_member())
      read_up_to(std::bind_front(&ArchiveReader::read, &reader), 1 << 20);
    return true;
  });
}

void fuzz_uci(const std::string& text) {
  std::string script = "setoption name Hash value 1\n";
  for (const std::string_view line : split(text, '\n')) {
    // These ask for memory, threads and files, so they are read but not carried out.
    const std::string lower = lower_case(line);
    if (std::ranges::any_of(std::array{"hash", "threads", "syzygy"}, [&](const char* name) {
          return lower.find(name) != std::string::npos;
        })) {
      UciOptions options;
      unless_refused([&] { return set_option(options, {}, split_words(line)); });
    } else {
      script += concat(line, '\n');
    }
  }
  std::istringstream in(script + "quit\n");
  std::ostringstream out;
  const auto open = [](const NetworkChoice&, const Notify&) -> EvaluatorFactory {
    return [] { return std::make_unique<HashEvaluator>(); };
  };
  run_uci(in, out, {"builtin"}, open, 1);
}

// Also as the content of a shard, since no mutation would get past the checksum.
void fuzz_shard(const std::string& bytes) {
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1));
  for (const std::string& shard : {bytes, packed}) {
    const auto games = unless_refused([&] { return decode_shard(shard); });
    for (const GameRecord& game : games.value_or(std::vector<GameRecord>())) {
      if (!unless_refused([&] { return (replay(game), true); })) continue;
      use_game(game);
      encode_v6(game);
    }
  }
}

void fuzz_network(const std::string& bytes) {
  std::string_view first = bytes;
  for (const std::string_view attached : detach_all(first))
    unless_refused([&] { return decode_network(attached); });
  const auto network = unless_refused([&] {
    if (looks_like_lc0_network(bytes)) return decode_lc0_network(bytes);
    unless_refused([&] { return unseal("network", 2, bytes); });
    proto::Sealed sealed;
    return decode_network(sealed.ParseFromString(bytes) ? seal("network", 1, sealed.payload())
                                                        : bytes);
  });
  if (!network) return;
  const auto evaluators = unless_refused([&] { return cpu_evaluators(*network, Precision::Auto); });
  if (!evaluators) return;
  const Game game;
  Leaf leaf;
  leaf.history = game.history();
  leaf.moves = legal_moves(game.position());
  (*evaluators)()->evaluate(leaf);
}

void fuzz_v6(const std::string& bytes) {
  const auto read = [&](std::vector<GameRecord>& games) {
    decode_v6(unpacked(prefixed_source(bytes)),
              [&](GameRecord&& game) { games.push_back(std::move(game)); });
  };
  for (const GameRecord& game : read_until_refused<GameRecord>(read)) {
    use_game(game);
    encode_v6(game);
  }
}

}  // namespace
}  // namespace shahmat

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace shahmat;
  static const std::map<std::string, void (*)(const std::string&)> readers{
      {"fen", fuzz_fen},         {"epd", fuzz_epd}, {"san", fuzz_san},
      {"pgn", fuzz_pgn},         {"uci", fuzz_uci}, {"shard", fuzz_shard},
      {"network", fuzz_network}, {"v6", fuzz_v6},   {"archive", fuzz_archive}};
  static const char* const name = std::getenv("SHAHMAT_READER");
  readers.at(name != nullptr ? name : "")(std::string(reinterpret_cast<const char*>(data), size));
  return 0;
}
