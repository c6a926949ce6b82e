#include <unordered_set>

#include "arena/tournament/tournament.h"
#include "base/random.h"
#include "base/unpack/input_files.h"
#include "engine/notation/pgn_reader.h"

namespace shahmat {
namespace {

// Shorter games, and bare results, can be alike by chance.
constexpr size_t kPliesThatTell = 10;

uint64_t fingerprint_of(const Game& game, const std::string& white, const std::string& black) {
  uint64_t hash = hash_text(concat(white, '\n', black));
  for (const Position& position : game.history()) hash = derive_seed(hash, position.key());
  return hash;
}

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
  uint64_t repeats = 0;
  std::unordered_set<uint64_t> seen;
  const auto add = [&](const PgnGame& entry) {
    const std::string white(tag_value(entry.tags, "White"));
    const std::string black(tag_value(entry.tags, "Black"));
    if (!entry.result || says_unknown(white) || says_unknown(black) || white == black) {
      ++left_out;
    } else if (entry.game.moves().size() >= kPliesThatTell &&
               !seen.insert(fingerprint_of(entry.game, white, black)).second) {
      ++repeats;
    } else {
      games.add(entry, white, black, *entry.result);
    }
  };
  const auto read = [&](const InputFile& file) {
    if (!file.was_named && !file.has_suffix(".pgn")) return;
    read_pgn(file.content,
             {add, [&](const std::string& text) { notify(concat(file.place, ": ", text)); }});
  };
  visit_input_files(pgn, read);
  if (left_out > 0)
    notify(concat("left out ", left_out, " games that lack a result, or two players' names"));
  if (repeats > 0)
    notify(concat("left out ", repeats, " games that repeat one between the same players"));
  Crosstable table = games.finish();
  if (table.empty()) throw InputError(pgn.string(), ": holds no games to rate");
  return table;
}

}  // namespace shahmat
