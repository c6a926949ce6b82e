#pragma once

#include <map>
#include <optional>
#include <string>

#include "engine/search/evaluator.h"
#include "nn/encoder.h"
#include "nn/precision.h"

namespace shahmat {

struct Family;
struct Network;

struct TensorSpec {
  enum Role : uint8_t {
    Weight,
    Hidden,     // a matrix or convolution between the first layer's inputs and an output layer
    Bias,       // no weight decay
    Scalar,     // no weight decay, and learns faster, since it acts alone and not as one of a row
    Statistic,  // measured, not learned
    Fixed,      // never changed: another network's, or of no effect
  };

  std::string name;
  std::vector<int64_t> dims;
  Role role = Weight;
  float initial_mean = 0;
  float initial_deviation = 0;
  bool keeps_fp32 = false;  // in a pass of lower precision

  // A gain of 1 keeps the size of what goes through it.
  static TensorSpec matrix(std::string name, int64_t outputs, int64_t inputs, float gain = 1,
                           Role role = Hidden);

  size_t size() const;
  bool is_learned() const { return role < Statistic; }
  bool operator==(const TensorSpec&) const = default;
};

using Layout = std::vector<TensorSpec>;
using TensorValues = std::vector<std::vector<float>>;

// All that a network's tensors and their meaning follow from. Its file stores it.
struct Architecture {
  using Values = std::map<std::string, int>;

  // Of no family, until another is assigned.
  explicit Architecture() = default;
  // With the family's defaults for all but the changes. Throws InputError for a value out of range.
  explicit Architecture(const Family& of, const Values& changes = {});

  int operator[](const std::string& setting) const { return settings.at(setting); }
  bool operator==(const Architecture&) const = default;

  const Family* family = nullptr;
  const Encoder* encoder = nullptr;  // one of the family's
  Values settings;                   // all of the family's
  // Only for a user's code: what that is called, and its tensors.
  std::string model{};
  Layout tensors{};
};

std::string describe(const Architecture& shape);

size_t weight_count(const Architecture& shape);
// Their fp32 values must fit one protobuf message.
constexpr size_t kMaxWeights = 500'000'000;
// Throws InputError if the settings do not go together, or make more weights than that.
void check_shape(const Architecture& shape);

// A checkpoint stores the optimiser's moments in the form of a network.
enum class TensorContent : uint8_t { Weights, Moments };

// A kind of network, but for its LibTorch model (nn/torch/family_model.h). What follows `layout` is
// optional.
struct Family {
  // A key of a run's [network] settings.
  struct Setting {
    std::string name;
    int usual, least, most;
    std::string help;
    int step = 1;  // it is a multiple of this
    // The names of the values from 0 up, if they have names. Files store the number.
    std::vector<std::string_view> choices{};
  };

  std::string name;
  std::vector<Setting> settings;
  std::vector<const Encoder*> encoders;  // a new network gets the first
  // Every tensor, in a fixed order.
  std::function<Layout(const Architecture&)> layout;

  SearchAdvice advice{.adaptive = false, .slow = true};
  bool gains_from_a_gpu = true;  // in search
  // Its networks are whatever a user has written in Python. Their files alone give their layout, so
  // a run's settings do not.
  bool is_users_code = false;
  // Without LibTorch. Auto is its fastest precision.
  std::function<EvaluatorFactory(const Network&, Precision)> cpu_evaluators{};
  bool cpu_has_fp32 = false;  // throughout, so that it can be a reference

  // Throws InputError for settings that do not go together.
  std::function<void(const Architecture&)> check{};
  std::function<std::string(const Architecture&)> describe{};
  // For first weights that the layout's means and deviations cannot express.
  std::function<void(Network&)> adjust_first_weights{};
  // Makes the random weights of probe_network() give outputs as varied as a trained network's.
  std::function<void(Network&)> adjust_probe{};
  // For a family whose networks can hold one of another, and correct it: the shape that is held.
  std::function<std::optional<Architecture>(const Architecture&)> base_of{};
  // Makes it compute what a smaller parent does, with settings that say what it holds. False if it
  // cannot take that one in.
  std::function<bool(const Network& parent, Network&)> build_on{};
  // For a file whose inputs no encoder has: sets the network's tensors from those that `stored`
  // reads by their old layout. False if the family never had these inputs.
  using StoredTensors = std::function<TensorValues(const Layout&)>;
  std::function<bool(std::string_view inputs, const StoredTensors& stored, TensorContent, Network&)>
      upgrade{};
};

// For whatever cannot run a user's code.
[[noreturn]] void refuse_users_code();

inline Layout tensor_layout(const Architecture& shape) { return shape.family->layout(shape); }

}  // namespace shahmat
