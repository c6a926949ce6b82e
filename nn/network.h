#pragma once

#include <optional>

#include "base/random.h"
#include "nn/family.h"

namespace shahmat {

// The moves-left heads work in these units, to keep their weights small.
constexpr float kPliesPerUnit = 32;

// What made a network. All of it is empty for one from Lc0, or from before it was recorded.
struct Provenance {
  struct Source {
    std::string name;  // without its folders, since networks are passed around
    uint64_t id = 0;   // of a network

    bool operator==(const Source&) const = default;
  };

  std::string program{};   // its version and commit
  std::string settings{};  // of its run, as TOML
  std::optional<uint64_t> seed{};
  std::optional<Source> parent{};
  std::vector<Source> teachers{}, data{};  // all that its run has had
};

struct Network {
  Architecture shape = Architecture();
  TensorValues tensors;  // as in tensor_layout()
  uint64_t steps = 0;
  uint64_t positions = 0;
  bool from_zero = true;
  uint64_t inherited_positions = 0;  // that its parent, and theirs, had been given
  Provenance provenance{};

  // By its name in the layout.
  std::vector<float>& tensor(const std::string& name);
  const std::vector<float>& tensor(const std::string& name) const;
  // A hash of the weights.
  uint64_t id() const;
};

std::vector<float> random_tensor(const TensorSpec& spec, Random& random);
Network random_network(const Architecture& shape, uint64_t seed);
// A new network of that shape that computes what a smaller one does, if its family can take that
// one in.
std::optional<Network> built_on(const Network& parent, const Architecture& shape);
// The first step of training moves the weights that begin as a constant.
bool is_untrained(const Network& network);

// The family's own, which need no LibTorch. Throws InputError if it has none.
EvaluatorFactory cpu_evaluators(const Network& network, Precision precision);

// Throws InputError unless the values fit the layout and are all finite.
void check_tensors(const Architecture& shape, const TensorValues& tensors);

}  // namespace shahmat
