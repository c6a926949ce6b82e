#include "training/parallel/store_message.h"

#include "training/parallel/sockets.h"

namespace shahmat {
namespace {

struct MessageHeader {
  int64_t kind, number;
  uint64_t key_size, value_size;
};

}  // namespace

bool StoreMessage::send_to(const Descriptor& socket) const {
  MessageHeader header{static_cast<int64_t>(kind), number, key.size(), value.size()};
  return send_all(socket, bytes_of(header), !key.empty() || !value.empty()) &&
         send_all(socket, std::as_bytes(std::span(key)), !value.empty()) &&
         send_all(socket, std::as_bytes(std::span(value)));
}

std::optional<StoreMessage> StoreMessage::receive_from(const Descriptor& socket) {
  MessageHeader header{};
  if (!receive_all(socket, bytes_of(header))) return std::nullopt;
  StoreMessage message{static_cast<Kind>(header.kind), std::string(header.key_size, 0),
                       header.number, std::vector<uint8_t>(header.value_size)};
  if (!receive_all(socket, std::as_writable_bytes(std::span(message.key))) ||
      !receive_all(socket, std::as_writable_bytes(std::span(message.value))))
    return std::nullopt;
  return message;
}

}  // namespace shahmat
