#pragma once

#include "base/files.h"

namespace shahmat::web {

// Shows the app in the user's browser, if there is a screen. A token never goes into the opener's
// arguments, which every user can read.
class BrowserOpener {
 public:
  BrowserOpener(const std::string& address, const std::string& address_with_token);
  BrowserOpener(const BrowserOpener&) = delete;
  BrowserOpener& operator=(const BrowserOpener&) = delete;
  ~BrowserOpener();

 private:
  fs::path write_forwarding_page(const std::string& address);

  fs::path private_folder_;
};

}  // namespace shahmat::web
