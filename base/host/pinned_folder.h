#pragma once

#include <memory>

#include "base/files.h"

namespace shahmat {

// A folder that a process goes on writing to. Writing makes missing folders, but never a pinned one
// or one above it, so a run that is moved or deleted does not grow back in part.
class PinnedFolder {
 public:
  explicit PinnedFolder(const fs::path& path);

  // Throws Error unless the path still leads to the folder that it led to at first.
  void confirm() const;
  // The same for each of this process's pins that is at or under `folder`.
  static void confirm_all_in(const fs::path& folder);

 private:
  struct Pin;
  std::shared_ptr<const Pin> pin_;
};

}  // namespace shahmat
