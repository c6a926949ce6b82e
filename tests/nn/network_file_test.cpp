#include "nn/file/network_file.h"

#include "base/host/writing.h"
#include "base/sealed/sealed.h"
#include "nn/sources/network_feed.h"
#include "tests/nn/networks.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

using testing::HasSubstr;

TEST(NetworkFile, KeepsWhatMadeTheNetwork) {
  Network network = random_network(kTinyResnet, 1);
  network.steps = 5;
  network.positions = 6;
  network.from_zero = false;
  network.inherited_positions = 7;
  network.provenance = {"1.0", "[run]", 0, {{"\xff", 8}}, {{"a", 9}, {"b", 10}}, {{"games"}}};
  const Network read = decode_network(encode_network(network));
  EXPECT_EQ(std::tuple(read.steps, read.positions, read.from_zero), std::tuple(5, 6, false));
  EXPECT_EQ(read.inherited_positions, 7);
  const auto fields = [](const Provenance& made) {
    return std::tuple(made.program, made.settings, made.seed, made.parent, made.teachers,
                      made.data);
  };
  EXPECT_TRUE(fields(read.provenance) == fields(network.provenance));
}

// So that the release that wrote them can read what this one writes.
TEST(NetworkFile, WritesAStoredNetworkAsItWas) {
  for (const char* name :
       {"tests/fixtures/format-1/mish.net", "tests/fixtures/format-1/transformer.net"}) {
    const std::string stored = read_file(source_path(name), kMaxSealedBytes);
    EXPECT_TRUE(encode_network(decode_network(stored)) == stored) << name;
  }
}

TEST(NetworkFile, KeepsEachWeightWithinHalfAStepIn16Bits) {
  const Network network = read_network(source_path("tests/fixtures/format-1/mish.net"));
  const std::string bytes = encode_network(network, WeightBits::Sixteen);
  EXPECT_LT(bytes.size(), 0.6 * static_cast<double>(encode_network(network).size()));
  EXPECT_THROW(unseal("network", 1, bytes), NewerFormatError);
  for (const Network& read :
       {decode_network(bytes), read_network(source_path("tests/fixtures/format-2/mish.net"))}) {
    EXPECT_NE(read.id(), network.id());
    for (size_t i = 0; i < network.tensors.size(); ++i) {
      const auto [least, most] = std::ranges::minmax(network.tensors[i]);
      EXPECT_THAT(read.tensors[i],
                  testing::Pointwise(testing::FloatNear(std::max(most, -least) / 64000),
                                     network.tensors[i]));
    }
  }
}

TEST(Architecture, RefusesWhatItsFamilyDoesNotDeclare) {
  EXPECT_THAT(refusal([] { sparse_of(96); }), HasSubstr("a multiple of 64 up to 4096, not 96"));
  EXPECT_THAT(refusal([] { resnet_of({8, 61}); }), HasSubstr("from 1 up to 60, not 61"));
  EXPECT_THAT(refusal([] { return Architecture(sparse_family(), {{"blocks", 1}}); }),
              HasSubstr("does not have"));
}

TEST(NetworkFile, RefusesOneNaNWeight) {
  Network network = random_network(kUsualSparse, 1);
  network.tensors[OutputRows][77] = NAN;
  EXPECT_THAT(refusal([&] { decode_network(encode_network(network)); }),
              HasSubstr("output_rows holds NaN"));
}

TEST(NetworkFeed, FallsBackFromADamagedNewestNetwork) {
  const Scratch scratch;
  const RunDirectory run(scratch.path());
  const std::string bytes = encode_network(random_network(kTinyResnet, 1));
  write_atomically(run.network(1, 900), bytes);
  write_atomically(run.network(2, 10), bytes);
  write_atomically(run.network(2, 20), bytes.substr(0, bytes.size() / 2));
  std::vector<std::string> notes;
  NetworkFeed feed(run, [&](const std::string& note) { notes.push_back(note); });
  EXPECT_EQ(feed.next().value_or(PublishedNetwork()).path, run.network(2, 10));
  EXPECT_FALSE(feed.next());
  EXPECT_THAT(notes, testing::ElementsAre(HasSubstr(run.network(2, 20).string() + ": damaged")));
}

TEST(NetworkFeed, DoesNotFallBackFromALaterReleasesNetwork) {
  for (const std::string_view known : {"resnet", "classical"}) {
    const Scratch scratch;
    const RunDirectory run(scratch.path());
    const std::string bytes = encode_network(random_network(kTinyResnet, 1));
    std::string later = unseal("network", 1, bytes);
    later[later.find(known)] = 'x';
    write_atomically(run.network(1, 0), bytes);
    write_atomically(run.network(1, 10), seal("network", 1, later));
    EXPECT_THROW(NetworkFeed(run, [](const std::string&) {}).next(), NewerFormatError);
  }
}

}  // namespace
}  // namespace shahmat
