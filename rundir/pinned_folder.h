#pragma once

#include "base/files.h"

namespace shahmat {

// A folder that a process goes on writing to. Writing makes missing folders, so without this a run
// that is moved or deleted would grow back in part.
class PinnedFolder {
 public:
  explicit PinnedFolder(fs::path path);

  // Throws Error unless the path still leads to the folder that it led to at first.
  void confirm() const;

 private:
  fs::path path_;
  Descriptor folder_;  // held open, so that no other folder can get its number
};

}  // namespace shahmat
