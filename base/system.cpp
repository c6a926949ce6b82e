#include "base/system.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "base/text.h"

namespace shahmat {
namespace {

enum StopCause : uint8_t { Interrupt = 1, Otherwise = 2 };
std::atomic<unsigned> stop_causes = 0;

}  // namespace

int granted_cores() {
  int cores = static_cast<int>(std::thread::hardware_concurrency());
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) cores = CPU_COUNT(&allowed);

  double quota = 0;
  double period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period > 0) {
    cores = std::min(cores, static_cast<int>(std::ceil(quota / period)));
  }
  if (const char* slurm = std::getenv("SLURM_CPUS_PER_TASK")) {
    cores = std::min(cores, parse_number<int>(slurm).value_or(cores));
  }
  return std::max(cores, 1);
}

std::string host_name() {
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "unknown";
}

void catch_stop_signals() {
  struct sigaction action{};
  action.sa_flags = SA_RESTART;
  // Not SIG_IGN, which the programs that this one starts would inherit.
  action.sa_handler = [](int) {};
  sigaction(SIGPIPE, &action, nullptr);
  action.sa_handler = [](int signal) { stop_causes |= signal == SIGINT ? Interrupt : Otherwise; };
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) sigaction(signal, &action, nullptr);
  // Under nohup it is to go on.
  struct sigaction hangup{};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
}

void request_stop() { stop_causes |= Otherwise; }

bool stop_requested() { return stop_causes.load(std::memory_order_relaxed) != 0; }

void dismiss_interrupt() { stop_causes &= ~unsigned{Interrupt}; }

void sleep_for_seconds(double seconds) {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

}  // namespace shahmat
