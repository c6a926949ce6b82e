#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shahmat::web {

bool is_loopback(const std::string& host);

// Who may be answered. Other sites must not use a visitor's browser to reach the server, whether
// directly or through a name that they point at this computer.
struct Access {
  bool listens_on_loopback = true;
  std::vector<std::string> names{};  // by which it may be reached, besides localhost
  std::string token{};
  bool trusts_own_programs = false;  // which then need no token

  bool allows_host(std::string_view host_header) const;
  static bool is_own_origin(std::string_view origin, std::string_view host_header);
  bool is_token(std::string_view offered) const;
};

}  // namespace shahmat::web
