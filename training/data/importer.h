#pragma once

#include <map>

#include "base/report/observer.h"
#include "base/unpack/input_files.h"
#include "engine/notation/pgn_tags.h"
#include "records/pgn/game_filter.h"
#include "training/data/import_folder.h"

namespace shahmat {

struct ImportReport {
  ImportFolder::Added added{};
  uint64_t duplicates = 0, skipped_games = 0, damaged_files = 0, filtered = 0, unread_tags = 0;

  std::string left_out() const;
};

// Turns PGN, and Lc0's V6 records, into shards: all that it has read, or nothing.
class Importer {
 public:
  Importer(const fs::path& out, const GameFilter& filter, Observer observer);

  // A file, an archive, a directory, or "-" for standard input.
  void read(const fs::path& path);
  // Throws InputError if there was no game.
  ImportReport publish();
  // As the folder's. It takes the place of a stop token, since reading may wait on a pipe.
  bool abandon() { return folder_.abandon(); }

 private:
  // Counts things that may be many, and names the first few kinds.
  struct Examples {
    void add(const std::string& kind);
    std::string text() const;

    std::map<std::string, uint64_t> kinds;
    uint64_t count = 0;
  };

  void read_file(const InputFile& file);
  bool admits_tags(const PgnTags& tags);
  bool admits_length(size_t plies);
  bool passes(bool admitted);
  void add(GameRecord&& game);
  void show_progress() const;

  Observer observer_;
  GameFilter filter_;
  ImportFolder folder_;
  Examples other_files_, unread_tags_;
  uint64_t games_ = 0;
  ImportReport report_;
};

}  // namespace shahmat
