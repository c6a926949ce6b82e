#include "arena/tournament/tournament.h"
#include "base/unpack/input_files.h"
#include "engine/notation/pgn_reader.h"

namespace shahmat {
namespace {

// Two games of one opening, with the colours changed, are not independent, and so count as a pair.
class PairedGames {
 public:
  void add(const PgnGame& entry, const std::string& white, const std::string& black,
           Result result) {
    constexpr size_t kOpeningPlies = 4;
    const History history = entry.game.history();
    const bool is_set_up = history.front().key() != Position::standard().key();
    const uint64_t opening =
        history[is_set_up ? 0 : std::min(kOpeningPlies, history.size() - 1)].key();
    const GameOutcome own{White, result};
    if (const auto other = waiting_.find({black, white, opening}); other != waiting_.end()) {
      count(white, black, {{own, {Black, other->second}}});
      waiting_.erase(other);
    } else {
      waiting_.emplace(Key{white, black, opening}, result);
    }
  }

  Crosstable finish() {
    for (const auto& [key, result] : waiting_)
      count(std::get<0>(key), std::get<1>(key), {{{White, result}}});
    return std::move(table_);
  }

 private:
  using Key = std::tuple<std::string, std::string, uint64_t>;

  void count(const std::string& first, const std::string& second,
             const std::vector<GameOutcome>& games) {
    MatchScore score;
    score.add(games);
    table_.add(first, second, score);
  }

  Crosstable table_;
  std::multimap<Key, Result> waiting_;
};

}  // namespace

Crosstable results_in(const fs::path& pgn, const Notify& notify) {
  PairedGames games;
  uint64_t left_out = 0;
  const auto add = [&](const PgnGame& entry) {
    const std::string white(tag_value(entry.tags, "White"));
    const std::string black(tag_value(entry.tags, "Black"));
    if (entry.result && !says_unknown(white) && !says_unknown(black) && white != black) {
      games.add(entry, white, black, *entry.result);
    } else {
      ++left_out;
    }
  };
  const auto read = [&](const InputFile& file) {
    if (!file.was_named && lower_case(file.file_name).find(".pgn") == std::string::npos) return;
    read_pgn(file.content,
             {add, [&](const std::string& text) { notify(concat(file.place, ": ", text)); }});
  };
  std::string damage;
  visit_input_files(pgn, read, [&](const std::string& reason) {
    if (damage.empty()) damage = reason;
  });
  if (!damage.empty()) throw InputError(damage);
  if (left_out > 0)
    notify(concat("left out ", left_out, " games that lack a result, or two players' names"));
  Crosstable table = games.finish();
  if (table.empty()) throw InputError(pgn.string(), ": holds no games to rate");
  return table;
}

}  // namespace shahmat
