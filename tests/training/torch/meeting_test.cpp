#include "training/parallel/meeting.h"

#include <future>

#include "base/host/process.h"
#include "base/host/secret.h"
#include "tests/support/support.h"
#include "training/parallel/invitation.h"
#include "training/parallel/sockets.h"
#include "training/parallel/store.h"
#include "training/parallel/store_server.h"
#include "training/parallel/torch/torch_store.h"

namespace shahmat {
namespace {

// Another address of this machine, which stands for rank 0's on a network.
constexpr const char* kOuterAddress = "127.0.0.2";

class RanksMeeting : public testing::Test {
 protected:
  std::future<Meeting> start(int rank, int size, const std::string& host = "first") const {
    const Placement place{.rank = rank,
                          .size = size,
                          .meeting_directory = directory,
                          .own_host = host,
                          .first_host = kOuterAddress};
    return std::async(std::launch::async, meet, place, 1, std::stop_token());
  }

  Invitation invitation() const {
    while (true) {
      if (const auto found = Invitation::read_from(directory)) return *found;
      sleep_for_seconds(0.01);
    }
  }

  static void greet(const Descriptor& socket, const std::string& secret) {
    const std::string greeting = secret + std::string(8, 0);
    ASSERT_TRUE(send_all(socket, std::as_bytes(std::span(greeting))));
  }

  static bool is_hung_up(const Descriptor& socket) {
    char byte = 0;
    return !receive_all(socket, bytes_of(byte));
  }

  static void expect_connected(const Meeting& first, const Meeting& second) {
    char byte = 'x';
    send_all(second.own.at(0), bytes_of(byte));
    EXPECT_TRUE(receive_all(first.served.at(0), bytes_of(byte)));
    EXPECT_EQ(first.secret, second.secret);
  }

  Scratch scratch;
  fs::path directory = scratch / "meeting";
};

TEST_F(RanksMeeting, AdmitsOnlyThoseWhoCanReadTheInvitation) {
  auto first = start(0, 2);
  const Invitation known = invitation();
  EXPECT_EQ(fs::status(directory).permissions(), fs::perms::owner_all);
  EXPECT_FALSE(connect_to(kOuterAddress, known.port));

  const Descriptor silent = connect_to("127.0.0.1", known.port);
  for (const std::string& guess : {std::string(kSecretLetters, '0'), known.id, known.countersign}) {
    const Descriptor stranger = connect_to("127.0.0.1", known.port);
    greet(stranger, guess);
    EXPECT_TRUE(is_hung_up(stranger));
  }
  const Meeting second = start(1, 2).get();
  expect_connected(first.get(), second);
  EXPECT_TRUE(second.on_one_host && is_hung_up(silent));
  EXPECT_FALSE(connect_to("127.0.0.1", known.port));
  EXPECT_FALSE(fs::exists(directory));
}

TEST_F(RanksMeeting, ListensWhereARankOfAnotherHostLooksAndNowhereElse) {
  auto first = start(0, 3);
  const uint16_t port = invitation().port;
  auto second = start(1, 3, "second");
  while (!connect_to(kOuterAddress, port)) sleep_for_seconds(0.01);
  EXPECT_FALSE(connect_to("127.0.0.3", port));
  EXPECT_FALSE(start(2, 3).get().on_one_host);
  expect_connected(first.get(), second.get());
}

TEST_F(RanksMeeting, IsNotLedByWhoeverHasThePortOfAKilledJob) {
  Invitation old = Invitation::with_new_secrets("first", "first", 0);
  const Descriptor listener = listen_at("127.0.0.1", old.port);
  old.write_to(directory);
  EXPECT_EQ(fs::status(directory / "invitation").permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
  auto second = start(1, 2);
  Descriptor caller;
  while (!(caller = accept_from(listener))) sleep_for_seconds(0.01);
  std::array<char, kSecretLetters + 8> heard{};
  ASSERT_TRUE(receive_all(caller, bytes_of(heard)));
  greet(caller, std::string(heard.data(), kSecretLetters));
  EXPECT_TRUE(is_hung_up(caller));

  const Meeting first = start(0, 2).get();
  expect_connected(first, second.get());
}

TEST(RanksStore, DoesWhatNcclsGroupAsksOfAStore) {
  auto [own, served] = connected_pair();
  std::vector<Descriptor> connections;
  connections.push_back(std::move(served));
  auto server = std::make_unique<StoreServer>(std::move(connections));
  const auto store = c10::make_intrusive<TorchStore>(Store(std::move(own)));

  const std::vector<uint8_t> large(3 << 20, 7);
  EXPECT_FALSE(store->check({"id"}));
  EXPECT_THROW(store->wait({"id"}, std::chrono::milliseconds(1)), Error);
  store->clone()->set("id", large);
  EXPECT_TRUE(store->check({"id"}) && store->get("id") == large);
  EXPECT_EQ(store->add("count", 5), 5);
  EXPECT_EQ(store->add("count", -7), -2);
  EXPECT_EQ(store->get_to_str("count"), "-2");
  EXPECT_TRUE(store->deleteKey("id"));
  EXPECT_EQ(store->getNumKeys(), 1);

  auto waiting = std::async(std::launch::async, [&] { store->get("never"); });
  server.reset();
  EXPECT_THROW(waiting.get(), Error);
}

TEST(NcclVariables, KeepItsSocketsToTheRanks) {
  for (const char* name : {"NCCL_RAS_ENABLE", "NCCL_SOCKET_MAGIC", "NCCL_SOCKET_IFNAME"})
    unsetenv(name);
  setenv("NCCL_COMM_ID", "first:1234", 1);
  set_socket_variables({.own = {}, .served = {}, .on_one_host = false, .secret = 42});
  EXPECT_EQ(environment_variable("NCCL_COMM_ID") + environment_variable("NCCL_SOCKET_IFNAME"), "");
  EXPECT_EQ(environment_variable("NCCL_RAS_ENABLE"), "0");
  EXPECT_EQ(environment_variable("NCCL_SOCKET_MAGIC"), "42");
  set_socket_variables({});
  EXPECT_EQ(environment_variable("NCCL_SOCKET_IFNAME"), "lo");
}

}  // namespace
}  // namespace shahmat
