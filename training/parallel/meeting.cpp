#include "training/parallel/meeting.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <deque>
#include <map>

#include "base/error.h"
#include "base/host/secret.h"
#include "base/host/system.h"
#include "base/stopwatch.h"
#include "training/parallel/invitation.h"
#include "training/parallel/sockets.h"

namespace shahmat {
namespace {

// Loading LibTorch from a busy shared disk can take minutes.
constexpr double kSecondsToMeet = 300;
// Of connections that have not given the password, so that they cannot use up the descriptors.
constexpr size_t kMostStrangers = 256;
constexpr const char* kLoopback = "127.0.0.1";

struct Greeting {
  static Greeting with(const std::string& secret, uint64_t number) {
    Greeting greeting{{}, number};
    secret.copy(greeting.secret.data(), kSecretLetters);
    return greeting;
  }
  bool has(const std::string& wanted) const {
    return is_same_secret({secret.data(), secret.size()}, wanted);
  }

  std::array<char, kSecretLetters> secret;
  uint64_t number;  // to rank 0, which connection it is; from it, how many addresses it listened at
};

void wait_to_meet(const std::function<bool()>& have_met, const std::string& trouble,
                  const std::stop_token& stop) {
  for (const Stopwatch waited; !have_met(); sleep_for_seconds(0.05)) {
    if (stop.stop_requested()) throw Error("stopped while waiting for the other ranks");
    if (waited.seconds() > kSecondsToMeet)
      throw Error("the ranks have not all come in ", kSecondsToMeet, " s: ", trouble);
  }
}

uint64_t shared_secret(const Invitation& invitation) {
  return std::hash<std::string>()(invitation.password + invitation.countersign);
}

// Rank 0's side.
class Reception {
 public:
  Reception(const Placement& place, size_t connections_each)
      : directory_(place.meeting_directory),
        invitation_(Invitation::with_new_secrets(
            place.own_host, place.first_host.empty() ? place.own_host : place.first_host,
            place.port)),
        each_(connections_each),
        guests_((place.size - 1) * each_) {
    listeners_[kLoopback] = listen_at(kLoopback, invitation_.port);
    invitation_.write_to(directory_);
  }
  Reception(const Reception&) = delete;
  Reception& operator=(const Reception&) = delete;
  ~Reception() {
    std::error_code ignored;
    fs::remove_all(directory_, ignored);
  }

  bool have_all_come() {
    for (const std::string& address : invitation_.addresses_asked_for(directory_)) {
      if (!listeners_.contains(address)) listeners_[address] = listen_at(address, invitation_.port);
    }
    for (const auto& [address, listener] : listeners_) {
      for (size_t taken = 0; taken < kMostStrangers / 2; ++taken) {
        Descriptor socket = accept_from(listener);
        if (!socket) break;
        strangers_.push_back(std::move(socket));
      }
    }
    for (Descriptor& stranger : strangers_) hear(stranger);
    std::erase_if(strangers_, std::logical_not());
    while (strangers_.size() > kMostStrangers) strangers_.pop_front();
    return std::ranges::none_of(guests_, std::logical_not());
  }

  Meeting welcome() {
    Greeting greeting = Greeting::with(invitation_.countersign, listeners_.size());
    // A rank that has gone meanwhile is the watchdog's business.
    for (size_t i = 0; i < guests_.size(); i += each_) send_all(guests_[i], bytes_of(greeting));
    Meeting meeting{{}, std::move(guests_), listeners_.size() == 1, shared_secret(invitation_)};
    while (meeting.own.size() < each_) {
      auto [own, served] = connected_pair();
      meeting.own.push_back(std::move(own));
      meeting.served.push_back(std::move(served));
    }
    return meeting;
  }

 private:
  void hear(Descriptor& stranger) {
    Greeting greeting{};
    const Receipt receipt = receive_if_whole(stranger, bytes_of(greeting));
    if (receipt == Receipt::NotYet) return;
    Descriptor heard = std::move(stranger);
    if (receipt == Receipt::Whole && greeting.has(invitation_.password) &&
        greeting.number < guests_.size())
      guests_[greeting.number] = std::move(heard);
  }

  fs::path directory_;
  Invitation invitation_;
  size_t each_;
  std::map<std::string, Descriptor> listeners_;
  std::deque<Descriptor> strangers_;
  std::vector<Descriptor> guests_;
};

// Another rank's side. The invitation that it finds first may be from a job that was killed.
class Visit {
 public:
  Visit(const Placement& place, size_t connections_each)
      : trouble(concat("this rank can read no invitation in ", place.meeting_directory.string())),
        place_(place),
        each_(connections_each) {}

  bool is_welcomed() {
    if (const auto found = Invitation::read_from(place_.meeting_directory);
        found && found != invitation_) {
      invitation_ = *found;
      meeting_.own.clear();
    }
    if (invitation_.port == 0 || (meeting_.own.empty() && !knock())) return false;
    Greeting answer{};
    const Receipt receipt = receive_if_whole(meeting_.own[0], bytes_of(answer));
    if (receipt == Receipt::Whole && answer.has(invitation_.countersign)) {
      meeting_.on_one_host = answer.number == 1;
      meeting_.secret = shared_secret(invitation_);
      return true;
    }
    if (receipt != Receipt::NotYet) meeting_.own.clear();
    return false;
  }

  Meeting take_meeting() { return std::move(meeting_); }

  std::string trouble;  // why it is still waiting

 private:
  bool knock() {
    trouble =
        concat("this rank cannot reach ", invitation_.known_as, " on port ", invitation_.port);
    std::string address = kLoopback;
    if (invitation_.own_host != place_.own_host) {
      address = address_of_host(invitation_.known_as);
      if (address.empty()) return false;
      invitation_.ask_for_address(place_.meeting_directory, address);
    }
    std::vector<Descriptor> sockets;
    while (sockets.size() < each_) {
      Greeting greeting =
          Greeting::with(invitation_.password, (place_.rank - 1) * each_ + sockets.size());
      sockets.push_back(connect_to(address, invitation_.port));
      if (!sockets.back() || !send_all(sockets.back(), bytes_of(greeting))) return false;
    }
    trouble = "rank 0 is still waiting for others";
    meeting_.own = std::move(sockets);
    return true;
  }

  const Placement& place_;
  size_t each_;
  Invitation invitation_;
  Meeting meeting_;
};

}  // namespace

Meeting meet(const Placement& place, size_t connections_each, const std::stop_token& stop) {
  if (place.rank == 0) {
    Reception reception(place, connections_each);
    wait_to_meet([&] { return reception.have_all_come(); },
                 concat("they must be of one user, share ", place.meeting_directory.string(),
                        ", and reach this host"),
                 stop);
    return reception.welcome();
  }
  Visit visit(place, connections_each);
  wait_to_meet([&] { return visit.is_welcomed(); }, visit.trouble, stop);
  return visit.take_meeting();
}

void set_socket_variables(const Meeting& meeting) {
  // With this one, the group's id is a constant, and not a random number passed through the store.
  ::unsetenv("NCCL_COMM_ID");
  // Its status service listens for the whole job, and asks for no secret.
  ::setenv("NCCL_RAS_ENABLE", "0", 0);
  // Opens its connections for data. Before NCCL 2.30.7, that is a constant.
  ::setenv("NCCL_SOCKET_MAGIC", concat(meeting.secret).c_str(), 0);
  for (const char* name : {"NCCL_SOCKET_IFNAME", "GLOO_SOCKET_IFNAME"}) {
    if (meeting.on_one_host) ::setenv(name, "lo", 0);
  }
}

}  // namespace shahmat
