#include "arena/contest/journal.h"

#include <fcntl.h>
#include <sys/file.h>

#include <fstream>

#include "base/host/writing.h"
#include "base/random.h"
#include "base/report/json.h"

namespace shahmat {
namespace {

constexpr int kFormatVersion = 1;

fs::path journal_directory() {
  const char* state = std::getenv("XDG_STATE_HOME");
  if (state != nullptr && *state != 0) return fs::path(state) / "shahmat/matches";
  const char* home = std::getenv("HOME");
  if (home == nullptr) throw Error("neither XDG_STATE_HOME nor HOME is set");
  return fs::path(home) / ".local/state/shahmat/matches";
}

// JSON holds only UTF-8, and a player's name may be any bytes: each is stored as a code point.
std::string widened(std::string_view bytes) {
  std::string text;
  for (const unsigned char byte : bytes) {
    if (byte >= 0x80) text += static_cast<char>(0xC0 | byte >> 6);
    text += static_cast<char>(byte >= 0x80 ? byte & 0xBF : byte);
  }
  return text;
}

std::string narrowed(std::string_view text) {
  std::string bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto lead = static_cast<unsigned char>(text[i]);
    const bool wide = lead >= 0x80 && i + 1 < text.size();
    bytes += static_cast<char>(wide ? lead << 6 | (text[++i] & 0x3F) : lead);
  }
  return bytes;
}

// A journal's header has lost the bytes that are not UTF-8.
std::string as_stored(const std::string& text) { return Json::parse(to_text(Json(text))); }

std::string text_of(const MatchDescription& match) {
  return concat(match.players[0], " (", match.identities[0], ") ", match.players[1], " (",
                match.identities[1], ") ", match.conditions);
}

// Reads the text of another match, if that has the same players.
std::optional<MatchDescription> between_the_same(MatchDescription match, std::string_view other) {
  for (size_t i = 0; i < match.players.size(); ++i) {
    const std::string start = as_stored(match.players[i]) + " (";
    const size_t end = other.find(") ", start.size());
    if (!other.starts_with(start) || end == std::string_view::npos) return std::nullopt;
    match.identities[i] = other.substr(start.size(), end - start.size());
    other.remove_prefix(end + 2);
  }
  if (other != as_stored(match.conditions)) match.conditions = other;
  return match;
}

std::string what_changed(const MatchDescription& earlier, const MatchDescription& now) {
  for (size_t i = 0; i < now.players.size(); ++i) {
    if (now.identities[i] != earlier.identities[i]) return concat(now.players[i], " has changed");
  }
  return "the book or a flag has changed";
}

Json json_of(const MatchJournal::Pair& pair) {
  Json games = Json::array();
  for (const GameOutcome& game : pair.games)
    games.push_back({game.first_player, game.result, game.ending, game.reason, game.fingerprint});
  return {{"number", pair.number}, {"games", games}, {"pgn", widened(pair.pgn)}};
}

MatchJournal::Pair pair_of(const Json& entry) {
  MatchJournal::Pair pair{entry.at("number"), {}, narrowed(entry.at("pgn").get<std::string>())};
  for (const Json& game : entry.at("games")) {
    pair.games.push_back({game.at(0), game.at(1), game.at(2), game.at(3), game.at(4)});
    if (static_cast<size_t>(pair.games.back().ending) >= kEndings) throw Error("it is damaged");
  }
  return pair;
}

struct StoredAttempt {
  std::string description;
  uint64_t pgn_start = 0;
  std::vector<MatchJournal::Pair> pairs;
  uint64_t whole_bytes = 0;
};

// A line that a kill cut short, and anything after it, is dropped.
StoredAttempt read_attempt(const fs::path& journal, size_t most_pairs) {
  std::ifstream file(journal);
  StoredAttempt attempt;
  for (std::string line;
       attempt.pairs.size() < most_pairs && std::getline(file, line) && !file.eof();) {
    const Json entry = Json::parse(line, nullptr, false);
    if (!entry.is_object()) break;
    if (attempt.whole_bytes == 0) {
      if (entry.at("version") > kFormatVersion)
        throw NewerFormatError("match journal", entry["version"], kFormatVersion);
      attempt.description = entry.at("match");
      attempt.pgn_start = entry.at("pgn_start");
    } else {
      attempt.pairs.push_back(pair_of(entry));
    }
    attempt.whole_bytes += line.size() + 1;
  }
  return attempt;
}

// Empty for one that cannot be read, which is no reason to hold up this match.
StoredAttempt start_of_attempt(const fs::path& journal) {
  try {
    return read_attempt(journal, 1);
  } catch (const std::exception&) {
    return {};
  }
}

bool is_held_by_another(const Descriptor& journal) {
  return ::flock(journal.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

bool is_being_played(const fs::path& journal) {
  return is_held_by_another(Descriptor(::open(journal.c_str(), O_RDWR | O_CLOEXEC)));
}

}  // namespace

MatchJournal::MatchJournal(MatchDescription description, std::optional<PgnFile> pgn, bool restart,
                           Notify notify)
    : description_(std::move(description)), pgn_(std::move(pgn)), notify_(std::move(notify)) {
  try {
    open(restart);
  } catch (const NewerFormatError&) {
    throw;
  } catch (const std::exception& error) {
    lock_ = Descriptor();
    earlier_.clear();
    notify_(concat("this match cannot be resumed: ", path_.string(), ": ", error.what()));
  }
}

void MatchJournal::open(bool restart) {
  const fs::path directory = journal_directory();
  path_ = directory / (zero_padded(hash_text(text_of(description_)), 20) + ".jsonl");
  fs::create_directories(directory);
  lock_ = Descriptor(::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!lock_) throw Error(describe_errno());
  if (is_held_by_another(lock_)) throw Error("the same match is already running");

  StoredAttempt attempt = restart ? start_of_attempt(path_) : read_attempt(path_, SIZE_MAX);
  if (!restart) earlier_ = std::exchange(attempt.pairs, {});
  if (pgn_holds_games_of(attempt.pairs)) set_pgn_aside();
  for (const std::string& name : list_names(directory)) {
    if (directory / name != path_) look_at_other_attempt(directory / name);
  }
  if (earlier_.empty()) {
    begin();
  } else {
    fs::resize_file(path_, attempt.whole_bytes);
    resume(attempt.pgn_start);
  }
}

void MatchJournal::look_at_other_attempt(const fs::path& journal) {
  const StoredAttempt attempt = start_of_attempt(journal);
  const auto other = between_the_same(description_, attempt.description);
  if (!other || attempt.pairs.empty() || is_being_played(journal)) return;
  const bool is_same_command = other->conditions == description_.conditions;
  const bool shares_pgn = earlier_.empty() && pgn_holds_games_of(attempt.pairs);
  if (shares_pgn || (is_same_command && earlier_.empty() && superseded_.empty())) {
    notify_(concat("beginning anew: ", what_changed(*other, description_),
                   " since the unfinished match"));
  }
  if (shares_pgn) set_pgn_aside();
  if (is_same_command) superseded_.push_back(journal);
}

void MatchJournal::begin() {
  fs::resize_file(path_, 0);
  if (pgn_) pgn_->end_last_game();
  const Json header{{"version", kFormatVersion},
                    {"match", text_of(description_)},
                    {"pgn_start", pgn_ ? pgn_->size() : 0}};
  append_to_file(path_, to_text(header) + '\n');
}

void MatchJournal::resume(uint64_t pgn_start) {
  if (!pgn_) return;
  PgnFile& pgn = *pgn_;
  std::vector<std::string_view> pairs;
  for (const Pair& pair : earlier_) {
    if (!pair.pgn.empty()) pairs.emplace_back(pair.pgn);
  }
  // Another attempt has begun the file since. A kill can have kept only the last pair out of it.
  if (!description_.shares_pgn && pairs.size() > 1 && pgn.size() > 0 &&
      !pgn_holds_games_of(earlier_))
    set_pgn_aside();
  pgn.complete(pairs, pgn_start);
}

bool MatchJournal::pgn_holds_games_of(std::span<const Pair> attempt) const {
  return pgn_ && !attempt.empty() && pgn_->holds(attempt[0].pgn);
}

void MatchJournal::set_pgn_aside() {
  if (!pgn_) return;
  notify_(concat(pgn_->path().string(), " has games of another attempt, and is kept as ",
                 pgn_->set_aside().string()));
}

void MatchJournal::add(const Pair& pair) {
  if (lock_) append_to_file(path_, to_text(json_of(pair)) + '\n');
  if (pgn_) pgn_->append(pair.pgn);
}

void MatchJournal::finish() {
  if (!lock_) return;
  fs::remove(path_);
  for (const fs::path& journal : superseded_) {
    if (!is_being_played(journal)) fs::remove(journal);
  }
}

}  // namespace shahmat
