#include "arena/child_process.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "arena/player.h"
#include "base/stopwatch.h"

namespace shahmat {
namespace {

constexpr size_t kLongestLine = 1 << 20;

// A socket, because unlike a pipe it can be written to without the risk of SIGPIPE.
Process start_on_socket(std::vector<std::string> arguments, Descriptor& ours) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw Error("cannot start ", arguments.at(0), ": ", describe_errno());
  ours = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);
  return {std::move(arguments), {theirs.get(), theirs.get(), STDERR_FILENO}};
}

}  // namespace

ChildProcess::ChildProcess(std::vector<std::string> arguments)
    : process_(start_on_socket(std::move(arguments), socket_)) {}

ChildProcess::~ChildProcess() {
  ::shutdown(socket_.get(), SHUT_WR);
  process_.wait(1);
}

void ChildProcess::write_line(const std::string& line) {
  const std::string bytes = line + '\n';
  ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
}

std::string ChildProcess::read_line(double seconds) {
  const Stopwatch waited;
  size_t end = unread_.find('\n');
  for (; end == std::string::npos; end = unread_.find('\n')) {
    if (waited.seconds() > seconds) throw Forfeit("it did not answer in time");
    if (unread_.size() > kLongestLine) throw Forfeit("it wrote an endless line");
    pollfd request{socket_.get(), POLLIN, 0};
    if (::poll(&request, 1, 100) <= 0) continue;
    std::array<char, 4096> buffer;
    const ssize_t count = ::read(socket_.get(), buffer.data(), buffer.size());
    if (count <= 0) throw Forfeit("it ended unexpectedly");
    unread_.append(buffer.data(), count);
  }
  std::string line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  return line;
}

}  // namespace shahmat
