#pragma once

#include <stop_token>

#include "web/api/networks.h"
#include "web/server/access.h"

namespace shahmat::web {

struct ServerOptions {
  std::string host;
  int port = 0;  // 0 takes a free one
  Access access;
  NetworkOpener open_network;
  std::optional<std::string> network{};
  std::optional<RunDirectory> run{};
  int threads = 1;  // of each search
  uint64_t seed = 0;
  std::stop_token stop{};
};

// Serves the API and the browser app until the stop is requested. `listening` is called with the
// port. Throws InputError if the address cannot be had.
void serve(const ServerOptions& options, const std::function<void(int port)>& listening);

}  // namespace shahmat::web
