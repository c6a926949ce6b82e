#pragma once

#include <optional>

#include "base/files.h"

namespace shahmat {

// What rank 0 leaves for the others, where only its user can read it.
struct Invitation {
  static Invitation with_new_secrets(std::string own_host, std::string known_as, uint16_t port);
  // Nothing while there is none.
  static std::optional<Invitation> read_from(const fs::path& directory);
  void write_to(const fs::path& directory) const;

  // A rank on another host says at which address it finds rank 0, which then listens there too.
  // Rank 0 cannot tell: many hosts take their own name for a loopback address.
  void ask_for_address(const fs::path& directory, const std::string& address) const;
  std::vector<std::string> addresses_asked_for(const fs::path& directory) const;

  bool operator==(const Invitation&) const = default;

  std::string own_host, known_as;
  uint16_t port = 0;
  std::string id;  // tells this meeting's files from those of one that was killed
  // One for each way, so that whoever has taken over an old port learns nothing that ranks trust.
  std::string password, countersign;
};

}  // namespace shahmat
