#include "web/server/access.h"

#include <arpa/inet.h>

#include <algorithm>

#include "base/host/secret.h"
#include "base/text.h"

namespace shahmat::web {
namespace {

bool is_address(const std::string& host) {
  in6_addr address{};
  return inet_pton(AF_INET, host.c_str(), &address) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

// Any port will do, since a tunnel may change it. Empty if the header is malformed.
std::string name_in(std::string_view header) {
  const size_t colon = header.rfind(':');
  if (colon != std::string_view::npos && !header.ends_with(']')) {
    if (!parse_number<uint16_t>(header.substr(colon + 1))) return "";
    header = header.substr(0, colon);
  }
  if (header.starts_with('[') && header.ends_with(']'))
    header = header.substr(1, header.size() - 2);
  return lower_case(header);
}

}  // namespace

bool is_loopback(const std::string& host) {
  return host == "localhost" || host == "::1" || (host.starts_with("127.") && is_address(host));
}

bool Access::allows_host(std::string_view host_header) const {
  const std::string name = name_in(host_header);
  // An address cannot be pointed anywhere else.
  if (is_loopback(name) || (!listens_on_loopback && is_address(name))) return true;
  return !name.empty() && std::ranges::count(names, name, lower_case) > 0;
}

bool Access::is_own_origin(std::string_view origin, std::string_view host_header) {
  const std::string given = lower_case(origin);
  const std::string host = lower_case(host_header);
  return given == "http://" + host || given == "https://" + host;
}

bool Access::is_token(std::string_view offered) const {
  return !token.empty() && is_same_secret(offered, token);
}

}  // namespace shahmat::web
