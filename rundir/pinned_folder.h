#pragma once

#include "base/files.h"

namespace shahmat {

// A folder that a process goes on writing to. Writing makes missing folders, so without this a run
// that is moved or deleted would grow back in part.
class PinnedFolder {
 public:
  explicit PinnedFolder(fs::path path);

  // Whether the path still leads to the folder that it led to at first.
  bool is_in_place() const;
  // Throws Error if not.
  void confirm() const;

 private:
  fs::path path_;
  Descriptor folder_;  // held open, so that no other folder can get its number
};

}  // namespace shahmat
