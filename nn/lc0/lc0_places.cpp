#include "nn/lc0/lc0_places.h"

#include "base/text.h"
#include "nn/encoding/lc0_planes.h"
#include "nn/families/resnet/resnet_family.h"
#include "nn/families/transformer/transformer_family.h"

namespace shahmat::lc0 {
namespace {

class Finder {
 public:
  Finder(const shahmat::Architecture& shape, Weights& weights, Places& places)
      : shape_(shape), weights_(weights), places_(places) {}

  void find_resnet() {
    places_.normalised = {{"stem", weights_.mutable_stem()},
                          {"value.conv", weights_.mutable_value()},
                          {"moves_left.conv", weights_.mutable_moves_left()}};
    for (int i = 0; i < shape_["blocks"]; ++i) {
      const std::string name = concat("block", i);
      Block& block = entry(*weights_.mutable_blocks(), i);
      places_.normalised.insert(
          {{name + ".conv1", block.mutable_conv1()}, {name + ".conv2", block.mutable_conv2()}});
      if (shape_["se_width"] == 0) continue;
      Excitation& unit = *block.mutable_excitation();
      dense(name + ".se1", unit.mutable_weights1(), unit.mutable_biases1());
      dense(name + ".se2", unit.mutable_weights2(), unit.mutable_biases2());
    }
    if (has_attention_policy(shape_)) {
      attention_policy();
    } else if (shape_["policy_channels"] > 0) {
      places_.normalised["policy.conv"] = weights_.mutable_policy();
      dense("policy.out", weights_.mutable_policy_weights(), weights_.mutable_policy_biases());
    } else {
      places_.normalised["policy.conv"] = weights_.mutable_policy_first();
      dense("policy.out", weights_.mutable_policy()->mutable_weights(),
            weights_.mutable_policy()->mutable_biases());
    }
    later_layers_of_heads();
  }

  void find_transformer() {
    const TransformerShape sizes(shape_);
    dense("embedding", weights_.mutable_embedding_weights(), weights_.mutable_embedding_biases());
    if (sizes.is_dense()) {
      dense("board", weights_.mutable_board_weights(), weights_.mutable_board_biases());
      norm("embedding", weights_.mutable_embedding_gammas(), weights_.mutable_embedding_betas());
      ffn("embedding.ffn", *weights_.mutable_embedding_ffn());
      norm("embedding.ffn.norm", weights_.mutable_embedding_ffn_gammas(),
           weights_.mutable_embedding_ffn_betas());
    }
    if (sizes.has_gates)
      places_.plain.insert({{"gates.factor", weights_.mutable_gate_factors()},
                            {"gates.shift", weights_.mutable_gate_shifts()}});
    const bool has_smolgen = sizes.encoder.smolgen_channels > 0;
    if (has_smolgen) places_.plain["smolgen.weight"] = weights_.mutable_smolgen();
    for (int i = 0; i < sizes.layers; ++i)
      encoder(concat("layer", i), entry(*weights_.mutable_layers(), i), has_smolgen);
    attention_policy();
    dense("value.embedding", weights_.mutable_value_embedding_weights(),
          weights_.mutable_value_embedding_biases());
    dense("moves_left.embedding", weights_.mutable_moves_left_embedding_weights(),
          weights_.mutable_moves_left_embedding_biases());
    later_layers_of_heads();
  }

 private:
  template <typename Message>
  static Message& entry(google::protobuf::RepeatedPtrField<Message>& list, int number) {
    return number < list.size() ? list[number] : *list.Add();
  }

  void dense(const std::string& name, Values* weights, Values* biases) {
    places_.plain.insert({{name + ".weight", weights}, {name + ".bias", biases}});
  }

  void norm(const std::string& name, Values* gammas, Values* betas) {
    places_.plain.insert({{name + ".gamma", gammas}, {name + ".beta", betas}});
  }

  void ffn(const std::string& name, Ffn& layers) {
    dense(name + ".up", layers.mutable_up_weights(), layers.mutable_up_biases());
    dense(name + ".down", layers.mutable_down_weights(), layers.mutable_down_biases());
  }

  void encoder(const std::string& name, EncoderLayer& layer, bool has_smolgen) {
    Attention& own = *layer.mutable_attention();
    dense(name + ".query", own.mutable_query_weights(), own.mutable_query_biases());
    dense(name + ".key", own.mutable_key_weights(), own.mutable_key_biases());
    dense(name + ".value", own.mutable_value_weights(), own.mutable_value_biases());
    dense(name + ".merge", own.mutable_merge_weights(), own.mutable_merge_biases());
    norm(name + ".norm", layer.mutable_gammas1(), layer.mutable_betas1());
    ffn(name + ".ffn", *layer.mutable_ffn());
    norm(name + ".ffn.norm", layer.mutable_gammas2(), layer.mutable_betas2());
    if (!has_smolgen) return;
    Smolgen& smolgen = *own.mutable_smolgen();
    places_.plain[name + ".compress.weight"] = smolgen.mutable_compress();
    dense(name + ".smolgen1", smolgen.mutable_weights1(), smolgen.mutable_biases1());
    norm(name + ".smolgen1", smolgen.mutable_gammas1(), smolgen.mutable_betas1());
    dense(name + ".smolgen2", smolgen.mutable_weights2(), smolgen.mutable_biases2());
    norm(name + ".smolgen2", smolgen.mutable_gammas2(), smolgen.mutable_betas2());
  }

  void attention_policy() {
    dense("policy.embedding", weights_.mutable_policy_weights(), weights_.mutable_policy_biases());
    for (int i = 0; i < shape_["policy_layers"]; ++i)
      encoder(concat("policy.layer", i), entry(*weights_.mutable_policy_layers(), i), false);
    dense("policy.query", weights_.mutable_policy_query_weights(),
          weights_.mutable_policy_query_biases());
    dense("policy.key", weights_.mutable_policy_key_weights(),
          weights_.mutable_policy_key_biases());
    places_.plain["policy.promotions.weight"] = weights_.mutable_promotions();
  }

  void later_layers_of_heads() {
    dense("value.hidden", weights_.mutable_value_weights1(), weights_.mutable_value_biases1());
    dense("value.out", weights_.mutable_value_weights2(), weights_.mutable_value_biases2());
    dense("moves_left.hidden", weights_.mutable_moves_left_weights1(),
          weights_.mutable_moves_left_biases1());
    dense("moves_left.out", weights_.mutable_moves_left_weights2(),
          weights_.mutable_moves_left_biases2());
  }

  const shahmat::Architecture& shape_;
  Weights& weights_;
  Places& places_;
};

// All but the policy's embedding.
void swap_with_sets(Weights& weights) {
  PolicyHead& policy = *weights.mutable_policy_sets()->mutable_vanilla();
  ValueHead& value = *weights.mutable_value_sets()->mutable_winner();
  for (const auto& [own, in_set] :
       {std::pair{weights.mutable_policy_query_weights(), policy.mutable_query_weights()},
        {weights.mutable_policy_query_biases(), policy.mutable_query_biases()},
        {weights.mutable_policy_key_weights(), policy.mutable_key_weights()},
        {weights.mutable_policy_key_biases(), policy.mutable_key_biases()},
        {weights.mutable_promotions(), policy.mutable_promotions()},
        {weights.mutable_value_embedding_weights(), value.mutable_embedding_weights()},
        {weights.mutable_value_embedding_biases(), value.mutable_embedding_biases()},
        {weights.mutable_value_weights1(), value.mutable_weights1()},
        {weights.mutable_value_biases1(), value.mutable_biases1()},
        {weights.mutable_value_weights2(), value.mutable_weights2()},
        {weights.mutable_value_biases2(), value.mutable_biases2()}}) {
    own->Swap(in_set);
  }
  weights.mutable_policy_layers()->Swap(policy.mutable_layers());
  const uint32_t heads = policy.heads();
  policy.set_heads(weights.policy_attention_heads());
  weights.set_policy_attention_heads(heads);
}

void swap_policy_embedding(Weights& weights, auto& other) {
  weights.mutable_policy_weights()->Swap(other.mutable_weights());
  weights.mutable_policy_biases()->Swap(other.mutable_biases());
}

void scale(Network& network, float clock_factor, float moves_left_factor) {
  const bool is_resnet = network.shape.family == &resnet_family();
  const size_t taps = is_resnet ? 9 : 1;
  std::vector<float>& first = network.tensor(is_resnet ? "stem.weight" : "embedding.weight");
  const size_t inputs = first.size() / taps / network.shape["width"];
  for (size_t i = 0; i < first.size(); ++i) {
    if (i / taps % inputs == kClockPlane) first[i] *= clock_factor;
  }
  for (const char* name : {"moves_left.out.weight", "moves_left.out.bias"}) {
    for (float& value : network.tensor(name)) value *= moves_left_factor;
  }
}

}  // namespace

Places::Places(const shahmat::Architecture& shape, Weights& weights) {
  Finder finder(shape, weights, *this);
  if (shape.family == &resnet_family()) {
    finder.find_resnet();
  } else {
    finder.find_transformer();
  }
}

void take_heads_from_sets(Weights& weights) {
  if (!weights.policy_sets().has_vanilla() || !weights.value_sets().has_winner())
    refuse("with sets of heads that lack the policy `vanilla` or the value `winner`");
  PolicyHeads& sets = *weights.mutable_policy_sets();
  if (!sets.vanilla().weights().data().empty()) {
    swap_policy_embedding(weights, *sets.mutable_vanilla());
  } else if (!sets.weights().data().empty()) {
    swap_policy_embedding(weights, sets);
  }
  swap_with_sets(weights);
}

void put_heads_in_sets(Weights& weights) {
  swap_policy_embedding(weights, *weights.mutable_policy_sets());
  swap_with_sets(weights);
}

void scale_to_plies(Network& network) { scale(network, 1 / kClockScale, kPliesPerUnit); }
void scale_from_plies(Network& network) { scale(network, kClockScale, 1 / kPliesPerUnit); }

}  // namespace shahmat::lc0
