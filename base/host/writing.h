#pragma once

#include "base/files.h"

namespace shahmat {

enum class Durability : uint8_t {
  Synced,    // survives a power cut
  Volatile,  // for files that are rewritten every few seconds
};

// Readers see the whole new file or none of it: it is written under a hidden name, then renamed.
class AtomicFile {
 public:
  explicit AtomicFile(fs::path path);
  // Without commit(), leaves nothing behind.
  ~AtomicFile();

  void write(std::string_view bytes);
  void commit(Durability durability = Durability::Synced);

 private:
  fs::path path_, temporary_;
  Descriptor file_;
};

void write_atomically(const fs::path& path, std::string_view bytes,
                      Durability durability = Durability::Synced);

// Creates the file if need be. A failed write leaves no partial record behind.
void append_to_file(const fs::path& path, std::string_view bytes);

// True for the one caller, among any number of processes, that created the directory.
bool claim_directory(const fs::path& path);

// Removes what killed writers left in a directory that only the caller writes to.
void remove_temporary_files(const fs::path& directory);

}  // namespace shahmat
