#include "training/parallel/sockets.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <array>
#include <memory>

#include "base/error.h"

namespace shahmat {
namespace {

using AddressList = std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)>;

AddressList look_up(const std::string& host, uint16_t port) {
  addrinfo wanted{};
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  const int error = ::getaddrinfo(host.c_str(), concat(port).c_str(), &wanted, &found);
  return {error == 0 ? found : nullptr, ::freeaddrinfo};
}

template <typename Value>
void set_socket_option(const Descriptor& socket, int level, int name, Value value) {
  ::setsockopt(socket.get(), level, name, &value, sizeof(value));
}

[[noreturn]] void fail_to(std::string_view action) {
  throw Error("cannot ", action, ": ", describe_errno());
}

}  // namespace

std::string address_of_host(const std::string& name) {
  const AddressList found = look_up(name, 0);
  if (!found) return "";
  std::array<char, NI_MAXHOST> text{};
  ::getnameinfo(found->ai_addr, found->ai_addrlen, text.data(), text.size(), nullptr, 0,
                NI_NUMERICHOST);
  return text.data();
}

Descriptor listen_at(const std::string& address, uint16_t& port) {
  const AddressList found = look_up(address, port);
  if (!found) throw Error("cannot listen at ", in_quotes(address), ": it is no address");
  const std::string action = concat("listen at ", address, " on port ", port);
  Descriptor socket(::socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  set_socket_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
  if (::bind(socket.get(), found->ai_addr, found->ai_addrlen) != 0 ||
      ::listen(socket.get(), SOMAXCONN) != 0 ||
      ::getsockname(socket.get(), found->ai_addr, &found->ai_addrlen) != 0) {
    fail_to(action);
  }
  // IPv6 has its port in the same place.
  port = ntohs(reinterpret_cast<const sockaddr_in*>(found->ai_addr)->sin_port);
  return socket;
}

Descriptor accept_from(const Descriptor& listener) {
  Descriptor socket(::accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
  if (!socket && errno == EMFILE) fail_to("take another rank's connection");
  if (socket) set_socket_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  return socket;
}

Descriptor connect_to(const std::string& address, uint16_t port) {
  const AddressList found = look_up(address, port);
  if (!found) return Descriptor();
  Descriptor socket(::socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  set_socket_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  // Or a host that is gone would hold this rank up for minutes.
  set_socket_option(socket, SOL_SOCKET, SO_SNDTIMEO, timeval{5, 0});
  if (::connect(socket.get(), found->ai_addr, found->ai_addrlen) != 0) return Descriptor();
  set_socket_option(socket, SOL_SOCKET, SO_SNDTIMEO, timeval{});
  return socket;
}

std::pair<Descriptor, Descriptor> connected_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail_to("connect to the ranks' store");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

bool send_all(const Descriptor& socket, std::span<const std::byte> bytes, bool more_follows) {
  const int flags = MSG_NOSIGNAL | (more_follows ? MSG_MORE : 0);
  while (!bytes.empty()) {
    const ssize_t count = ::send(socket.get(), bytes.data(), bytes.size(), flags);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes = bytes.subspan(count);
  }
  return true;
}

bool receive_all(const Descriptor& socket, std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::recv(socket.get(), bytes.data(), bytes.size(), 0);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) bytes = bytes.subspan(count);
  }
  return true;
}

Receipt receive_if_whole(const Descriptor& socket, std::span<std::byte> bytes) {
  const ssize_t count = ::recv(socket.get(), bytes.data(), bytes.size(), MSG_PEEK | MSG_DONTWAIT);
  if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) return Receipt::Never;
  if (count < std::ssize(bytes)) return Receipt::NotYet;
  return receive_all(socket, bytes) ? Receipt::Whole : Receipt::Never;
}

}  // namespace shahmat
