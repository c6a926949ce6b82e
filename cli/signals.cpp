#include "cli/signals.h"

#include <atomic>
#include <csignal>
#include <mutex>
#include <thread>

#include "base/system.h"

namespace shahmat::cli {
namespace {

// A handler may do no more than count.
std::atomic<int> urgency = 0;

struct Stops {
  std::stop_source stop, hurry;
  std::mutex heeding;
};

Stops& stops() {
  static Stops all;
  return all;
}

void install_handlers() {
  struct sigaction action{};
  action.sa_flags = SA_RESTART;
  // Not SIG_IGN, which the programs that this one starts would inherit.
  action.sa_handler = [](int) {};
  sigaction(SIGPIPE, &action, nullptr);
  action.sa_handler = [](int signal) { urgency += signal == SIGINT ? 1 : 2; };
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) sigaction(signal, &action, nullptr);
  // Under nohup it is to go on.
  struct sigaction hangup{};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
}

}  // namespace

std::stop_token catch_signals() {
  const std::stop_token token = stop_token();
  static const std::jthread kMessenger = [] {
    install_handlers();
    return std::jthread([](const std::stop_token& ended) {
      for (; !ended.stop_requested(); sleep_for_seconds(0.01)) heed_signals();
    });
  }();
  return token;
}

std::stop_token stop_token() { return stops().stop.get_token(); }

std::stop_token hurry_token() { return stops().hurry.get_token(); }

void heed_signals() {
  const std::scoped_lock lock(stops().heeding);
  const int level = urgency;
  if (level > 1) stops().hurry.request_stop();
  if (level > 0) stops().stop.request_stop();
}

}  // namespace shahmat::cli
