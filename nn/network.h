#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shahmat {

enum class Family : uint8_t { Sparse, Resnet };
std::string_view name_of(Family family);

struct NetworkShape {
  Family family = Family::Sparse;
  int width = 128;  // hidden units, or channels
  int blocks = 0;
  int se_width = 0;    // 0 for blocks without squeeze and excitation
  int head_width = 0;  // hidden units of the value head
  int value_channels = 32;
  int moves_left_channels = 8;
  int moves_left_width = 0;  // hidden units of its head; 0 for head_width
  int policy_channels = 0;   // of Lc0's older dense policy head; 0 for the convolutional one
  bool mish = false;         // in place of ReLU

  bool operator==(const NetworkShape&) const = default;
};

// Throws InputError for sizes that the family does not allow.
void check_shape(const NetworkShape& shape);
std::string describe(const NetworkShape& shape);

// The moves-left heads work in these units, to keep their weights small.
constexpr float kPliesPerUnit = 32;

constexpr float kBatchNormEpsilon = 1e-5F;

struct TensorSpec {
  enum Role : uint8_t {
    Weight,
    Hidden,     // a matrix or convolution between the first layer's inputs and an output layer
    Bias,       // no weight decay
    Scalar,     // no weight decay, and learns faster, since it acts alone and not as one of a row
    Statistic,  // measured, not learned
  };

  std::string name;
  std::vector<int64_t> dims;
  Role role = Weight;
  float initial_mean = 0;
  float initial_deviation = 0;

  size_t size() const;
};

// Every tensor of a network of this shape, in a fixed order.
std::vector<TensorSpec> tensor_layout(const NetworkShape& shape);

// Indices into a sparse network's tensors.
enum SparseTensor : uint8_t {
  InputRows,
  InputValues,
  OutputRows,
  HeadBiases,
  MoveClasses,
  MoveRows,      // the move layer's weights for each class
  MoveOutputs,   // from its units to a move's logit, and then to its worth
  ChoiceWeight,  // of the logarithm of the policy's normalising sum, in the value
};

using TensorValues = std::vector<std::vector<float>>;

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
  NetworkShape shape;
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

Network random_network(const NetworkShape& shape, uint64_t seed);

// Throws InputError unless the values fit the layout and are all finite.
void check_tensors(const NetworkShape& shape, const TensorValues& tensors);

}  // namespace shahmat
