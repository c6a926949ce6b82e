#pragma once

#include <memory>
#include <mutex>

#include "base/files.h"
#include "base/text.h"
#include "training/data/imported_games.h"

namespace shahmat {

// One import into a directory of games. It is written to a hidden folder, which gets its number
// when it is whole, and it holds only games that the directory lacks.
class ImportFolder {
 public:
  struct Added {
    uint64_t games = 0, positions = 0;
    fs::path directory;  // the new folder, or the directory itself if there was nothing to add
  };

  ImportFolder(fs::path directory, const Notify& notify);
  ~ImportFolder();

  void add(GameRecord&& game);
  Added publish();
  // From any thread: removes the hidden folder, after which those two throw Error. False if it is
  // too late.
  bool abandon();

 private:
  class Draft;

  void leave_out_what_others_added();
  void check_wanted() const;

  fs::path directory_;
  Notify notify_;
  ImportedGames known_;
  std::mutex mutex_;
  std::unique_ptr<Draft> draft_;  // made for the first game, so that bad input leaves nothing
  bool is_published_ = false, is_abandoned_ = false;
};

}  // namespace shahmat
