#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <random>

#include "base/error.h"
#include "base/secret.h"
#include "base/system.h"
#include "cli/compute.h"
#include "cli/networks/open_network.h"
#include "web/server/app_files.h"
#include "web/server/browser_opener.h"
#include "web/server/server.h"

namespace shahmat::cli {
namespace {

constexpr size_t kLeastTokenLength = 8;

web::Access access_for(const Flags& flags) {
  web::Access access{web::is_loopback(flags.host), flags.allowed_hosts,
                     flags.token.value_or(environment_variable("SHAHMAT_TOKEN"))};
  const bool plain = std::ranges::all_of(access.token, [](char c) {
    return std::isalnum(static_cast<uint8_t>(c)) != 0 || c == '-' || c == '_';
  });
  if ((flags.token || !access.token.empty()) && (!plain || access.token.size() < kLeastTokenLength))
    throw InputError("a token is ", kLeastTokenLength, " or more letters, digits, - and _");
  // A name beyond localhost means that others can reach it, if only through a proxy.
  access.trusts_own_programs =
      access.token.empty() && access.listens_on_loopback && access.names.empty();
  if (access.token.empty()) access.token = new_secret();
  if (!access.listens_on_loopback)
    access.names.insert(access.names.end(), {flags.host, host_name()});
  return access;
}

std::string address_of(const web::ServerOptions& options, int port) {
  std::string host = options.host == "0.0.0.0" || options.host == "::" ? host_name() : options.host;
  if (host.find(':') != std::string::npos) host = '[' + host + ']';
  return concat("http://", host, ':', port, '/');
}

}  // namespace

int play(const Flags& flags) {
  Console console;
  if (flags.host.empty()) throw InputError("--host is empty");
  web::ServerOptions options{
      .host = flags.host,
      .port = flags.port,
      .access = access_for(flags),
      .open_network = {},
      .network = flags.network,
      .threads = flags.threads_given ? flags.threads : 1,
      .seed = static_cast<uint64_t>(flags.seed.value_or(std::random_device()()))};
  if (const RunDirectory run(flags.run); run.exists()) {
    options.run = run;
  } else if (flags.run_given) {
    throw InputError("there is no run in ", flags.run);
  }
  // The default run may have had a minute of training: it can be watched, but is not the opponent.
  if (!flags.run_given && !flags.network && options.run) options.network = kBuiltinNetwork;

  const Compute compute = choose_compute(flags, console);
  options.open_network = [&](const std::string& source) {
    return NetworkHost(compute, engine_batch_size(compute), options.threads, console.notifier())
        .load(open_network(source, console.notifier()));
  };
  catch_stop_signals();
  std::optional<web::BrowserOpener> opener;
  web::serve(options, [&](int port) {
    const std::string address = address_of(options, port);
    const std::string with_token = concat(address, "?token=", options.access.token);
    const bool trusting = options.access.trusts_own_programs;
    std::cout << (trusting ? address : with_token) << '\n' << std::flush;
    if (web::app_archive().empty())
      console.note("this build has only the API: docs/building.md says how to add the app");
    console.note("Open that address in a browser. Ctrl-C stops the server.");
    if (!trusting) return;
    console.note("Through a tunnel, or from Windows or another account, open " + with_token);
    if (!flags.no_browser && isatty(STDOUT_FILENO) != 0) opener.emplace(address, with_token);
  });
  return 0;
}

}  // namespace shahmat::cli
