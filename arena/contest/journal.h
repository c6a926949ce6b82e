#pragma once

#include "arena/contest/pgn_file.h"
#include "arena/referee.h"

namespace shahmat {

// Everything that bears on a match's games or their number. How many are played at once does not.
struct MatchDescription {
  std::array<std::string, 2> players;     // as they were typed
  std::array<std::string, 2> identities;  // of the networks or programs behind those names
  std::string conditions;
  bool shares_pgn = false;  // with the other matches of a tournament
};

// What a match has played so far, kept until it ends so that the same command can resume it. It
// also writes the PGN file, since the two must agree after a kill at any moment.
class MatchJournal {
 public:
  struct Pair {
    int number = 0;
    std::vector<GameOutcome> games{};
    std::string pgn{};
  };

  // With no place for the journal, or while the same match runs elsewhere, it says so, and the
  // match cannot be resumed. It also says why an unfinished match is not resumed, and sets aside a
  // PGN file that has games of that one.
  MatchJournal(MatchDescription description, std::optional<PgnFile> pgn, bool restart,
               Notify notify);

  // What an earlier attempt played. The PGN file has been given any of it that it lacked.
  const std::vector<Pair>& earlier() const { return earlier_; }
  bool can_resume() const { return static_cast<bool>(lock_); }

  void add(const Pair& pair);
  void finish();

 private:
  void open(bool restart);
  void look_at_other_attempt(const fs::path& journal);
  void resume(uint64_t pgn_start);
  void begin();
  bool pgn_holds_games_of(std::span<const Pair> attempt) const;
  void set_pgn_aside();

  MatchDescription description_;
  std::optional<PgnFile> pgn_;
  Notify notify_;
  fs::path path_;
  Descriptor lock_;
  std::vector<Pair> earlier_;
  std::vector<fs::path> superseded_;  // the journals of this command with other networks
};

}  // namespace shahmat
