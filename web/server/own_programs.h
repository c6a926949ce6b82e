#pragma once

#include <atomic>
#include <string>

namespace shahmat::web {

struct Endpoint {
  std::string address;
  int port;
};

// Tells whether a TCP connection comes from a program that this user runs on this computer. An ssh
// tunnel does not count, since anyone may be at its other end. Safe on any thread.
class OwnPrograms {
 public:
  bool have_opened(const Endpoint& client, const Endpoint& server);

 private:
  std::atomic<int> last_process_ = 0;  // looked at first: a browser asks again and again
};

}  // namespace shahmat::web
