#include "nn/lc0/lc0_network.h"

#include "base/archive/gzip.h"
#include "nn/file/network_file.h"
#include "nn/lc0/lc0_values.h"
#include "tests/nn/networks.h"
#include "tests/support/outputs.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

using testing::HasSubstr;

EvaluatorFactory exactly(const Network& network) {
  return cpu_evaluators(network, Precision::Fp32);
}

lc0::Net message_of(const Architecture& shape) {
  lc0::Net net;
  EXPECT_TRUE(net.ParseFromString(
      read_up_to(gunzipped(prefixed_source(encode_lc0_network(lively_network(shape)))), 1 << 24)));
  return net;
}

TEST(Lc0Network, KeepsEveryShapeAndItsOutputs) {
  std::vector shapes(kResnetShapes.begin(), kResnetShapes.end());
  shapes.insert(shapes.end(), kAttentionShapes.begin(), kAttentionShapes.end());
  for (const Architecture& shape : shapes) {
    SCOPED_TRACE(describe(shape));
    const Network network = lively_network(shape);
    const Network read = decode_lc0_network(encode_lc0_network(network));
    EXPECT_EQ(read.shape, shape);
    EXPECT_FALSE(read.from_zero);
    EXPECT_LT(Outputs::of(exactly(network)).error_of(exactly(read)), 1e-3);
  }
}

TEST(Lc0Network, MaiaSurvivesBeingWrittenAgain) {
  REQUIRE_DATA("lc0");
  EXPECT_LT(Outputs::in_lc0("maia-1500")
                .error_of(exactly(decode_lc0_network(encode_lc0_network(maia())))),
            1e-3);
}

TEST(Lc0Network, RefusesOtherKindsByName) {
  const auto refusal_with = [](const std::function<void(lc0::Architecture&)>& change) {
    lc0::Net net = message_of(kTinyResnet);
    change(*net.mutable_format()->mutable_architecture());
    return refusal([&] { decode_lc0_network(net.SerializeAsString()); });
  };
  EXPECT_EQ(refusal_with([](auto&) {}), "(accepted)");
  EXPECT_THAT(refusal_with([](auto& kind) { kind.set_body(7); }),
              HasSubstr("both a tower and attention"));
  EXPECT_THAT(refusal_with([](auto& kind) { kind.set_body(5); }), HasSubstr("ONNX"));
  EXPECT_THAT(refusal_with([](auto& kind) { kind.set_policy(3); }), HasSubstr("no embedding"));
  EXPECT_THAT(refusal_with([](auto& kind) { kind.set_input(5); }), HasSubstr("canonicalised"));
  EXPECT_THAT(refusal([] { decode_lc0_network(gzip("2\n0.1 0.2\n")); }), HasSubstr("text format"));
  EXPECT_THAT(refusal([] { decode_lc0_network(gzip("a book")); }), HasSubstr("not an Lc0 network"));
  EXPECT_THAT(refusal([] { encode_lc0_network(random_network(kUsualSparse, 1)); }),
              HasSubstr("no sparse"));
}

lc0::Architecture& header_of(lc0::Net& net) {
  return *net.mutable_format()->mutable_architecture();
}

TEST(Lc0Network, RefusesOtherKindsOfAttentionByName) {
  const lc0::Net whole = message_of(kAttentionShapes[1]);
  const auto refusal_with =
      [&](const std::function<void(lc0::Architecture&, lc0::Weights&)>& change) {
        lc0::Net net = whole;
        change(header_of(net), *net.mutable_weights());
        return refusal([&] { decode_lc0_network(net.SerializeAsString()); });
      };
  EXPECT_EQ(refusal_with([](auto& kind, auto&) { kind.set_body(134); }), "(accepted)");
  EXPECT_THAT(refusal_with([](auto& kind, auto&) { kind.set_policy(2); }),
              HasSubstr("no attention policy"));
  EXPECT_THAT(refusal_with([](auto& kind, auto&) { kind.set_ffn_activation(9); }),
              HasSubstr("softmax"));
  EXPECT_THAT(refusal_with([](auto& kind, auto&) { kind.clear_embedding(); }),
              HasSubstr("embedding.weight has the wrong size"));
  EXPECT_THAT(refusal_with([](auto&, auto& all) { all.clear_gate_shifts(); }),
              HasSubstr("one of its two gates"));
  EXPECT_THAT(refusal_with([](auto&, auto& all) { all.clear_value_sets(); }),
              HasSubstr("`winner`"));
  EXPECT_THAT(refusal_with([](auto&, auto& all) { all.set_heads(0); }),
              HasSubstr("heads is a number from 1"));
  EXPECT_THAT(refusal_with([](auto&, auto& all) {
                all.mutable_layers(1)->mutable_attention()->set_relative_keys("x");
              }),
              HasSubstr("relative position"));
  EXPECT_THAT(refusal_with([](auto&, auto& all) {
                all.mutable_layers(1)->mutable_attention()->clear_smolgen();
              }),
              HasSubstr("only some layers"));
}

TEST(Lc0Network, MendsTheHeadersOfEarlyTransformers) {
  Architecture with_map = kAttentionShapes[1];
  with_map.settings["dense_width"] = with_map.settings["embedding_ffn_width"] = 0;
  lc0::Net net = message_of(with_map);
  header_of(net).set_body(lc0::SeBody);
  header_of(net).clear_embedding();
  header_of(net).clear_ffn_activation();
  header_of(net).clear_smolgen_activation();
  EXPECT_EQ(decode_lc0_network(net.SerializeAsString()).shape, with_map);

  net = message_of(kAttentionShapes[1]);
  header_of(net).set_body(lc0::AttentionBody);
  header_of(net).set_embedding(lc0::MapEmbedding);
  EXPECT_EQ(decode_lc0_network(net.SerializeAsString()).shape, kAttentionShapes[1]);
}

TEST(Lc0Network, TakesAHeadsOwnEmbeddingBeforeTheSharedOne) {
  lc0::Net net = message_of(kAttentionShapes[1]);
  const Network expected = decode_lc0_network(net.SerializeAsString());
  lc0::PolicyHeads& sets = *net.mutable_weights()->mutable_policy_sets();
  *sets.mutable_vanilla()->mutable_weights() = sets.weights();
  *sets.mutable_vanilla()->mutable_biases() = sets.biases();
  sets.mutable_weights()->set_most(9);
  EXPECT_EQ(decode_lc0_network(net.SerializeAsString()).id(), expected.id());
}

TEST(Lc0Network, ReadsTheOldestKindWithOneNumberForItsValue) {
  lc0::Net net = message_of(resnet_of({8, 1, 0, 0, 4, 2, 0, 2, 2}));
  net.mutable_format()->clear_architecture();
  lc0::pack(std::vector(4, 0.0F), *net.mutable_weights()->mutable_value_weights2());
  lc0::pack(std::vector{-0.7F}, *net.mutable_weights()->mutable_value_biases2());
  const Leaf leaf = evaluated(*exactly(decode_lc0_network(net.SerializeAsString()))(), Game());
  EXPECT_NEAR(leaf.wdl.value(), std::tanh(-0.7), 1e-4);
  EXPECT_EQ(leaf.moves_left, 0);
}

TEST(Lc0Network, ReadsEachEncodingOfValues) {
  const auto unpacked = [](int encoding, std::string_view bytes) {
    lc0::Values values;
    values.set_encoding(encoding);
    values.set_most(-2);
    values.set_data(std::string(bytes));
    return lc0::unpack(values);
  };
  using std::string_view_literals::operator""sv;
  EXPECT_EQ(unpacked(1, "\xFF\xFF\0\0"sv), (std::vector{-2.0F, 0.0F}));
  EXPECT_EQ(unpacked(2, "\0\xC1\1\0"sv), (std::vector{-2.5F, 0x1p-24F}));
  EXPECT_EQ(unpacked(3, "\x20\xC0"sv), std::vector{-2.5F});
  EXPECT_EQ(unpacked(4, "\0\0\x20\xC0"sv), std::vector{-2.5F});
}

TEST(Lc0Network, RefusesALayerWhoseRangeOrVarianceIsImpossible) {
  const lc0::Net whole = message_of(kTinyResnet);
  const auto refusal_with = [&](const std::function<void(lc0::Convolution&)>& change) {
    lc0::Net net = whole;
    change(*net.mutable_weights()->mutable_stem());
    return refusal([&] { decode_lc0_network(net.SerializeAsString()); });
  };
  for (const float bad : {NAN, INFINITY, -INFINITY}) {
    EXPECT_THAT(refusal_with([&](auto& stem) { stem.mutable_weights()->set_least(bad); }),
                HasSubstr("NaN or infinity"));
    EXPECT_THAT(refusal_with([&](auto& stem) { stem.mutable_weights()->set_most(bad); }),
                HasSubstr("NaN or infinity"));
  }
  EXPECT_THAT(refusal_with([](auto& stem) { stem.mutable_variances()->set_least(-1); }),
              HasSubstr("negative variance"));
}

TEST(Lc0Network, IsReadOrRefusedWhateverIsDamaged) {
  const std::string whole = message_of(resnet_of({1, 1, 1, 0, 1, 1, 0, 1})).SerializeAsString();
  Random random(1);
  int refused = 0;
  for (int trial = 0; trial < 300; ++trial) {
    std::string bytes = whole;
    for (int change = 0; change < 5; ++change)
      bytes[random.below(bytes.size())] = static_cast<char>(random());
    refused += refusal([&] { decode_lc0_network(bytes); }) != "(accepted)" ? 1 : 0;
  }
  EXPECT_GT(refused, 10);
  const std::string packed = gzip(whole);
  EXPECT_THAT(refusal([&] { decode_lc0_network(packed.substr(0, packed.size() - 9)); }),
              HasSubstr("cut short"));
}

}  // namespace
}  // namespace shahmat
