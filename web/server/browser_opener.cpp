#include "web/server/browser_opener.h"

#include <fcntl.h>

#include <cstdlib>

#include "base/error.h"
#include "base/host/process.h"
#include "base/host/writing.h"

namespace shahmat::web {

BrowserOpener::BrowserOpener(const std::string& address, const std::string& address_with_token) {
  const bool has_screen =
      !environment_variable("DISPLAY").empty() || !environment_variable("WAYLAND_DISPLAY").empty();
  std::vector<std::string> command{find_program("wslview")};
  if (command[0].empty()) {
    command = {has_screen ? find_program("xdg-open") : "", address};
  } else {
    // A browser under Windows is none of this user's programs, so it needs the token.
    command.push_back(write_forwarding_page(address_with_token));
  }
  if (command[0].empty()) return;
  const Descriptor nothing(::open("/dev/null", O_RDWR | O_CLOEXEC));
  start_program(command, {nothing.get(), nothing.get(), nothing.get()});
}

BrowserOpener::~BrowserOpener() {
  std::error_code ignored;
  fs::remove_all(private_folder_, ignored);
}

fs::path BrowserOpener::write_forwarding_page(const std::string& address) {
  std::string folder = fs::temp_directory_path() / "shahmat-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw Error("cannot create ", folder);
  private_folder_ = folder;
  const fs::path page = private_folder_ / "open.html";
  write_atomically(page, concat(R"(<meta http-equiv="refresh" content="0;url=)", address, "\">\n"),
                   Durability::Volatile);
  return page;
}

}  // namespace shahmat::web
