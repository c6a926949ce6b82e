#include "cli/signals.h"

#include <atomic>
#include <csignal>
#include <mutex>
#include <thread>

#include "base/host/system.h"

namespace shahmat::cli {
namespace {

// A handler may do no more than count.
std::atomic<int> urgency = 0;

std::stop_source stop_source, hurry_source;
std::mutex heeding;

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
  static const std::jthread kMessenger = [] {
    install_handlers();
    return std::jthread([](const std::stop_token& ended) {
      for (; !ended.stop_requested(); sleep_for_seconds(0.01)) heed_signals();
    });
  }();
  return stop_token();
}

std::stop_token stop_token() { return stop_source.get_token(); }

std::stop_token hurry_token() { return hurry_source.get_token(); }

void heed_signals() {
  const std::scoped_lock lock(heeding);
  const int level = urgency;
  if (level > 1) hurry_source.request_stop();
  if (level > 0) stop_source.request_stop();
}

}  // namespace shahmat::cli
