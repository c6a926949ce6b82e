#pragma once

#include "nn/attention/attention_layout.h"
#include "nn/attention/cpu/dense_layers.h"

namespace shahmat::attention {

struct Ffn {
  Ffn() = default;
  Ffn(const WeightSource& source, const std::string& name, float epsilon);

  Dense up, down;
  Norm norm;
};

// Layers of one shape, named PREFIX0, PREFIX1 and so on.
struct EncoderStack {
  EncoderStack(const WeightSource& source, const std::string& prefix, int count,
               const EncoderShape& given);

  struct Layer {
    Dense qkv, merge;  // with each head padded to whole panels
    Norm norm;
    Ffn ffn;
    Dense compress{}, smolgen1{}, smolgen2{};
    Norm smolgen1_norm{}, smolgen2_norm{};
  };

  EncoderShape shape;
  std::vector<Layer> layers;
  Dense smolgen;
};

struct Policy {
  Policy(const WeightSource& source, const PolicyShape& shape);

  Activation activation;
  Dense embedding, query, key, promotions;
  EncoderStack encoders;
};

// Takes the squares of a few positions through them, as rows. It serves one thread.
class EncoderPasses : public DensePasses {
 public:
  using DensePasses::apply;
  void apply(const Ffn& ffn, const EncoderShape& shape, Activations& squares);
  void apply(const EncoderStack& stack, Activations& squares);
  void set_priors(const Policy& policy, const Activations& squares, std::span<Leaf* const> leaves);

 private:
  void add_branch(const Dense& last, const Activations& from, const Norm& norm, float scale,
                  Activations& squares);
  void set_biases(const EncoderStack& stack, const EncoderStack::Layer& layer,
                  const Activations& squares);

  Activations first_, second_, branch_, shares_, embedded_;
};

}  // namespace shahmat::attention
