#pragma once

#include <memory>
#include <mutex>
#include <thread>

#include "base/files.h"
#include "base/text.h"
#include "cli/imported_games.h"

namespace shahmat::cli {

// One import into a directory of games. It is written to a hidden folder, which gets its number
// when it is whole, and it holds only games that the directory lacks.
class ImportFolder {
 public:
  struct Added {
    uint64_t games = 0, positions = 0;
    fs::path directory;  // the new folder, or the directory itself if there was nothing to add
  };

  // From here on, a stop signal removes the hidden folder and ends the program.
  ImportFolder(fs::path directory, const Notify& notify);
  ~ImportFolder();

  void add(GameRecord&& game);
  Added publish();

 private:
  class Draft;

  void leave_out_what_others_added();
  // With the mutex held.
  void end_if_stopped();

  fs::path directory_;
  Notify notify_;
  ImportedGames known_;
  std::mutex mutex_;
  std::unique_ptr<Draft> draft_;  // made for the first game, so that bad input leaves nothing
  bool is_published_ = false;
  std::jthread stop_watcher_;  // since reading may wait on a pipe
};

}  // namespace shahmat::cli
