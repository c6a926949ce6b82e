#include "training/parallel/ranks.h"

#include "base/system.h"
#include "base/text.h"
#include "training/parallel/all_reduces.h"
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
      : server(std::move(meeting.served)), store(store_over(std::move(meeting.own[ForMessages]))) {}

  StoreServer server;
  Store store;
  std::unique_ptr<Watchdog> watchdog{};
  std::unique_ptr<AllReduce> all_reduce{};
};

Ranks::Ranks(const Placement& place, Device device, double lost_seconds,
             const std::stop_token& stop)
    : place_(place) {
  Meeting meeting = meet(place, Purposes, stop);
  if (device.is_gpu()) set_nccl_variables(meeting);
  connections_ = std::make_unique<Connections>(meeting);
  connections_->watchdog = std::make_unique<Watchdog>(store_over(std::move(meeting.own[ForBeats])),
                                                      place, lost_seconds, stop, shared_stop_);
  const Store sums = store_over(std::move(meeting.own[ForSums]));
  connections_->all_reduce =
      device.is_gpu() ? nccl_all_reduce(sums, place, device) : store_all_reduce(sums, place);
}

Ranks::~Ranks() {
  if (std::uncaught_exceptions() > 0) return;
  try {
    if (place_.rank == 0) tell({});
    connections_->all_reduce.reset();
    if (place_.rank > 0) connections_->watchdog.reset();
    // The store goes with rank 0, which therefore leaves last.
    connections_->store->add("gone", 1);
    while (place_.rank == 0 && connections_->store->add("gone", 0) < place_.size)
      sleep_for_seconds(0.01);
  } catch (const std::exception&) {
    return;  // the work is done and saved
  }
}

AllReduce& Ranks::all_reduce() { return *connections_->all_reduce; }

void Ranks::tell(const Message& message) {
  ++messages_;
  for (int rank = 1; rank < place_.size; ++rank)
    connections_->store->set(message_key(rank, messages_), message);
}

Ranks::Message Ranks::listen() {
  const std::string key = message_key(place_.rank, ++messages_);
  Message message = connections_->store->get(key);
  connections_->store->deleteKey(key);
  return message;
}

}  // namespace shahmat
