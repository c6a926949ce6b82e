#include "records/json/game_json.h"

#include <fmt/format.h>

#include "engine/notation/fen.h"
#include "engine/notation/move_text.h"
#include "engine/notation/pgn.h"
#include "records/game/policy_code.h"

// Written directly, at several times the speed of a JSON tree: none of its texts needs an escape.
namespace shahmat {
namespace {

void append_policy(std::string& text, const MoveList& moves, std::span<const uint8_t> codes,
                   bool chess960) {
  std::array<float, kMaxMoves> policy;
  decode_policy(codes, policy.data());
  text += '{';
  for (size_t i = 0; i < codes.size(); ++i) {
    fmt::format_to(std::back_inserter(text), R"({}"{}":{:.4g})", i > 0 ? "," : "",
                   to_uci(moves[i], chess960), policy[i]);
  }
  text += '}';
}

std::string search_of(const MoveRecord& entry) {
  if (entry.simulations == 0) return R"("simulations":0,"wdl":null,"surprise":null)";
  return fmt::format(R"("simulations":{},"wdl":[{:.4g},{:.4g},{:.4g}],"surprise":{})",
                     entry.simulations, entry.value.win, entry.value.draw, entry.value.loss,
                     entry.surprise);
}

template <typename Items, typename Text>
std::string list_of(const Items& items, const Text& text_of) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "\"" : ",\"") + text_of(item) + '"';
  return '[' + text + ']';
}

}  // namespace

std::string json_line_of(const GameRecord& record) {
  const bool chess960 = record.start.needs_chess960();
  std::string text = fmt::format(
      R"({{"id":"{}","fen":"{}","chess960":{},"result":"{}","ending":{},"from_zero":{},)"
      R"("played_out":{},"networks":{},"moves":{},"targets":[)",
      to_text(record.id), to_fen(record.start), chess960, result_text(record.known_result()),
      record.known_result() ? fmt::format("\"{}\"", name_of(record.ending)) : "null",
      record.from_zero, record.played_out,
      list_of(record.networks, [](uint64_t id) { return fmt::format("{:016x}", id); }),
      list_of(record.moves, [&](const MoveRecord& entry) { return to_uci(entry.move, chess960); }));
  size_t ply = 0;
  replay(record, [&](const Position&, const MoveList& moves, std::span<const uint8_t> codes) {
    const MoveRecord& entry = record.moves[ply];
    text += fmt::format(R"({}{{"train":{},{},"policy":)", ply++ > 0 ? "," : "", entry.train,
                        search_of(entry));
    append_policy(text, moves, codes, chess960);
    text += '}';
  });
  return text + "]}\n";
}

}  // namespace shahmat
