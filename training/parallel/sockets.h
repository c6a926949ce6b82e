#pragma once

#include <span>

#include "base/files.h"

// TCP between the ranks. Addresses are numeric, of IPv4 or IPv6.
namespace shahmat {

// Empty while the name is unknown, as that of a host that is starting may be.
std::string address_of_host(const std::string& name);

// Port 0 becomes a free one. Throws Error. Accepting from it does not wait.
Descriptor listen_at(const std::string& address, uint16_t& port);
// These two are empty if there is nobody.
Descriptor accept_from(const Descriptor& listener);
Descriptor connect_to(const std::string& address, uint16_t port);
std::pair<Descriptor, Descriptor> connected_pair();

// Both are false if the connection is lost.
bool send_all(const Descriptor& socket, std::span<const std::byte> bytes,
              bool more_follows = false);
bool receive_all(const Descriptor& socket, std::span<std::byte> bytes);

enum class Receipt : uint8_t { Whole, NotYet, Never };
// Takes all of the bytes or none, and does not wait.
Receipt receive_if_whole(const Descriptor& socket, std::span<std::byte> bytes);

template <typename Record>
std::span<std::byte> bytes_of(Record& record) {
  return std::as_writable_bytes(std::span(&record, 1));
}

}  // namespace shahmat
