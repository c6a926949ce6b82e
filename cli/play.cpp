#include <unistd.h>

#include <random>

#include "base/host/process.h"
#include "base/host/secret.h"
#include "base/host/system.h"
#include "cli/commands.h"
#include "web/server/app_files.h"
#include "web/server/browser_opener.h"
#include "web/server/server.h"

namespace shahmat::cli {
namespace {

constexpr size_t kLeastTokenLength = 8;

struct PlayFlags : ComputeFlags {
  std::optional<std::string> run, network, token;
  std::string host = "127.0.0.1";
  int port = 8064;
  std::vector<std::string> allowed_hosts;
  bool no_browser = false;
};

web::Access access_for(const PlayFlags& flags) {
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

bool trains_a_module(const RunDirectory& run) {
  const auto config = run.newest_config();
  return config && RunConfig(Settings::stored_in(*config)).shape.family->is_users_code;
}

int run_play(const PlayFlags& flags) {
  if (flags.host.empty()) throw InputError("--host is empty");
  web::ServerOptions options{
      .host = flags.host,
      .port = flags.port,
      .access = access_for(flags),
      .open_network = {},
      .network = flags.network,
      .threads = flags.threads.value_or(1),
      .seed = static_cast<uint64_t>(flags.seed.value_or(std::random_device()()))};
  if (const RunDirectory run(flags.run.value_or(RunFlags().directory)); run.exists()) {
    options.run = run;
  } else if (flags.run) {
    throw InputError("there is no run in ", *flags.run);
  }
  // The default run may have had a minute of training: it can be watched, but is not the opponent.
  if (!flags.run && !flags.network && options.run) options.network = kBuiltinNetwork;
  if (!options.network && options.run && !this_program().model && trains_a_module(*options.run)) {
    note("the run trains a module, so its networks play only if you name that with --model");
    options.network = kBuiltinNetwork;
  }

  const Compute compute = flags.choose();
  options.open_network = [&](const std::string& source) {
    return NetworkHost(compute.on_a_clock(), engine_batch_size(compute), options.threads, note)
        .load(open_network(source, note));
  };
  options.stop = catch_signals();
  std::optional<web::BrowserOpener> opener;
  web::serve(options, [&](int port) {
    const std::string address = address_of(options, port);
    const std::string with_token = concat(address, "?token=", options.access.token);
    const bool trusting = options.access.trusts_own_programs;
    print(trusting ? address : with_token);
    if (web::app_archive().empty())
      note("this build has only the API: docs/building.md says how to add the app");
    note("Open that address in a browser. Ctrl-C stops the server.");
    if (!trusting) return;
    note("Through a tunnel, or from Windows or another account, open " + with_token);
    if (!flags.no_browser && isatty(STDOUT_FILENO) != 0) opener.emplace(address, with_token);
  });
  return 0;
}

}  // namespace

void declare_play(CLI::App& app) {
  const auto [command, flags] =
      add_command(app, "play", "Play, learn the rules and watch a run, in a browser", run_play,
                  {"play", "play --run runs/default --port 8000"});
  command.add_option("--run", flags.run, "The run to play and to watch");
  command.add_option("--net", flags.network, kNetworkHelp);
  flags.declare(command);
  command
      .add_option("--host", flags.host, "On any but a loopback address, everyone needs the token")
      ->capture_default_str();
  command.add_option("--port", flags.port, "0 takes a free one")
      ->capture_default_str()
      ->check(CLI::Range(0, 65535));
  command.add_option("--token", flags.token,
                     "Default: $SHAHMAT_TOKEN, or a random one that your own programs do not need");
  command.add_option("--allow-host", flags.allowed_hosts, "Another name by which it is reached");
  command.add_flag("--no-browser", flags.no_browser, "Only print the address");
}

}  // namespace shahmat::cli
