#include "training/parallel/ranks.h"

#include "base/host/system.h"
#include "base/text.h"
#include "training/parallel/meeting.h"
#include "training/parallel/store_server.h"
#include "training/parallel/watchdog.h"

namespace shahmat {
namespace {

// A connection for each, since one that waits holds up its other users.
enum Purpose : uint8_t { ForMessages, ForBeats, ForSums, Purposes };

std::string message_key(int rank, uint64_t number) { return concat("told/", rank, '/', number); }

}  // namespace

// In this order, so that the watchdog is awake while a sum is begun or wound up.
struct Ranks::Connections {
  explicit Connections(Meeting& meeting)
      : server(std::move(meeting.served)), store(std::move(meeting.own[ForMessages])) {}

  StoreServer server;
  Store store;
  std::unique_ptr<Watchdog> watchdog{};
  std::unique_ptr<RankGroup> group{};
};

Ranks::Ranks(const Placement& place, Device device, const GroupMaker& make_group,
             double lost_seconds, const std::stop_token& stop)
    : place_(place) {
  Meeting meeting = meet(place, Purposes, stop);
  set_socket_variables(meeting);
  connections_ = std::make_unique<Connections>(meeting);
  connections_->watchdog = std::make_unique<Watchdog>(Store(std::move(meeting.own[ForBeats])),
                                                      place, lost_seconds, stop, shared_stop_);
  connections_->group = make_group(Store(std::move(meeting.own[ForSums])), place, device);
}

Ranks::~Ranks() {
  if (std::uncaught_exceptions() > 0) return;
  try {
    if (place_.rank == 0) tell({});
    connections_->group.reset();
    if (place_.rank > 0) connections_->watchdog.reset();
    // The store goes with rank 0, which therefore leaves last.
    connections_->store.add("gone", 1);
    while (place_.rank == 0 && connections_->store.add("gone", 0) < place_.size)
      sleep_for_seconds(0.01);
  } catch (const std::exception&) {
    return;  // the work is done and saved
  }
}

RankGroup& Ranks::group() const { return *connections_->group; }

void Ranks::tell(const Message& message) {
  ++messages_;
  for (int rank = 1; rank < place_.size; ++rank)
    connections_->store.set(message_key(rank, messages_), message);
}

Ranks::Message Ranks::listen() {
  const std::string key = message_key(place_.rank, ++messages_);
  Message message = connections_->store.get(key);
  connections_->store.remove(key);
  return message;
}

}  // namespace shahmat
