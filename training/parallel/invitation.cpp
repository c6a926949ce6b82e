#include "training/parallel/invitation.h"

#include <fstream>

#include "base/host/secret.h"
#include "base/host/writing.h"
#include "base/text.h"

namespace shahmat {
namespace {

constexpr const char* kInvitationFile = "invitation";

// Listing makes NFS forget that a name was missing, and rank 0 may just have made the whole run.
void look_afresh(const fs::path& directory, int levels_above) {
  if (levels_above > 0) look_afresh(directory.parent_path(), levels_above - 1);
  list_names(directory);
}

}  // namespace

Invitation Invitation::with_new_secrets(std::string own_host, std::string known_as, uint16_t port) {
  return {std::move(own_host), std::move(known_as), port, new_secret(), new_secret(), new_secret()};
}

std::optional<Invitation> Invitation::read_from(const fs::path& directory) {
  look_afresh(directory, 2);
  Invitation read;
  std::ifstream file(directory / kInvitationFile);
  file >> read.own_host >> read.known_as >> read.port >> read.id >> read.password >>
      read.countersign;
  return file ? std::optional(read) : std::nullopt;
}

void Invitation::write_to(const fs::path& directory) const {
  claim_directory(directory);
  // The directory is closed first, so the file is never within another user's reach.
  fs::permissions(directory, fs::perms::owner_all);
  write_atomically(directory / kInvitationFile, concat(own_host, ' ', known_as, ' ', port, ' ', id,
                                                       ' ', password, ' ', countersign, '\n'));
  fs::permissions(directory / kInvitationFile, fs::perms::owner_read | fs::perms::owner_write);
}

void Invitation::ask_for_address(const fs::path& directory, const std::string& address) const {
  const std::ofstream empty(directory / concat(id, ' ', address));
}

std::vector<std::string> Invitation::addresses_asked_for(const fs::path& directory) const {
  std::vector<std::string> addresses;
  for (const std::string& name : list_names(directory)) {
    if (name.starts_with(id + ' ')) addresses.push_back(name.substr(id.size() + 1));
  }
  return addresses;
}

}  // namespace shahmat
