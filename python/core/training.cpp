// Modules are trained by the user's PyTorch: see shahmat/_trainer.py.
#include "base/error.h"
#include "python/core/bindings.h"
#include "python/core/networks.h"
#include "training/learner/training_backend.h"

namespace shahmat::python {
namespace {

// What a step does not report is left out of the metrics.
Losses losses_of(nb::handle figures) {
  Losses losses{.others = nb::cast<std::map<std::string, double>>(figures)};
  for (const auto& [name, field] : {std::pair{"policy_loss", &Losses::policy},
                                    {"value_loss", &Losses::value},
                                    {"moves_left_loss", &Losses::moves_left},
                                    {"value_spread", &Losses::value_spread},
                                    {"gradient_norm", &Losses::gradient_norm},
                                    {"move_accuracy", &Losses::move_accuracy}}) {
    const auto entry = losses.others.extract(name);
    losses.*field = entry ? entry.mapped() : NAN;
  }
  return losses;
}

nb::dict step_settings(const RunConfig& config) {
  nb::dict settings;
  settings["learning_rate"] = config.schedule.learning_rate;
  settings["weight_decay"] = config.trainer.weight_decay;
  settings["clip_norm"] = config.trainer.clip_norm;
  settings["value_weight"] = config.trainer.value_weight;
  settings["moves_left_weight"] = config.trainer.moves_left_weight;
  settings["average_decay"] = config.trainer.average_decay;
  settings["precision"] = name_of(config.trainer.precision);
  return settings;
}

class ModuleTrainer final : public Trainer {
 public:
  ModuleTrainer(const TrainerState& state, const RunConfig& config, const LearnerHardware& hardware,
                const Notify& notify)
      : shape_(state.shape), trainer_(in_python([&] {
          return hold(backend_function("trainer")(
              Network{shape_, state.weights}, Network{shape_, state.averaged},
              nb::bytes(state.optimiser.data(), state.optimiser.size()), state.updates,
              step_settings(config), hardware.device.name(), hardware.ranks != nullptr,
              nb::cpp_function([notify](const std::string& text) { notify(text); }, WithoutGil())));
        })) {}

  const Encoder& encoder() const override { return *shape_.encoder; }
  void rehearse(const TrainingBatch& batch) override { validate(batch); }

  void begin_step(std::span<const TrainingBatch> parts, double learning_rate,
                  size_t /*whole_batch*/) override {
    std::vector<PaddedBatch> padded(parts.begin(), parts.end());
    in_python([&] {
      nb::list arrays;
      for (PaddedBatch& part : padded) arrays.append(std::move(part).into_arrays());
      const nb::object figures = trainer_->attr("step")(arrays, learning_rate);
      steps_.push_back(figures.is_none() ? std::nullopt : std::optional(losses_of(figures)));
    });
  }
  std::vector<std::optional<Losses>> finish_steps() override { return std::exchange(steps_, {}); }
  size_t unfinished_steps() const override { return steps_.size(); }

  Losses validate(const TrainingBatch& batch) const override {
    PaddedBatch padded(batch);
    return in_python(
        [&] { return losses_of(trainer_->attr("validate")(std::move(padded).into_arrays())); });
  }

  int align() override {
    return in_python([&] { return nb::cast<int>(trainer_->attr("align")()); });
  }

  std::function<Network()> averaged_snapshot() const override {
    return [network = Network{shape_, values("averaged_weights")}] { return network; };
  }

  std::function<TrainerState()> state_snapshot() const override {
    TrainerState state{shape_, values("weights"), values("averaged_weights"), {}, {}};
    in_python([&] {
      const nb::bytes bytes(trainer_->attr("optimizer_bytes")());
      state.optimiser.assign(bytes.c_str(), bytes.size());
      state.updates = nb::cast<uint64_t>(trainer_->attr("updates"));
    });
    return [state = std::move(state)] { return state; };
  }

 private:
  TensorValues values(const char* which) const {
    return in_python([&] { return values_of(trainer_->attr(which)()); });
  }

  Architecture shape_;
  Held trainer_;
  std::vector<std::optional<Losses>> steps_;
};

// torch.distributed's default group, which meets through our store.
class ProcessGroup final : public RankGroup {
 public:
  ProcessGroup(const Store& store, const Placement& place, Device device)
      : leave_(in_python([&] {
          return hold(backend_function("join_ranks")(store, place.rank, place.size, device.name()));
        })) {}

  ~ProcessGroup() override {
    // After a failure the others may never come to wind it up.
    if (std::uncaught_exceptions() > 0) return;
    try {
      in_python([&] { (*leave_)(); });
    } catch (const std::exception&) {
      return;  // the work is done and saved
    }
  }

 private:
  Held leave_;
};

class PyTorchTraining final : public TrainingBackend {
 public:
  void check_trains(const Family& family) const override {
    if (!family.is_users_code) {
      throw InputError("Python trains only modules of your own (--model): for a ", family.name,
                       " network, use the program shahmat");
    }
    in_python([] { backend_function("check_has_model")(); });
  }

  void check_resumes(const TrainerState& state) const override {
    in_python([&] {
      backend_function("check_resumes")(Network{state.shape, state.averaged},
                                        nb::bytes(state.optimiser.data(), state.optimiser.size()));
    });
  }

  std::unique_ptr<Trainer> trainer(const TrainerState& state, const RunConfig& config,
                                   const LearnerHardware& hardware,
                                   const Notify& notify) const override {
    return std::make_unique<ModuleTrainer>(state, config, hardware, notify);
  }

  std::unique_ptr<RankGroup> rank_group(const Store& store, const Placement& place,
                                        Device device) const override {
    return std::make_unique<ProcessGroup>(store, place, device);
  }
};

}  // namespace

void bind_store(nb::module_& module) {
  nb::class_<Store>(module, "Store")
      .def(
          "set",
          [](const Store& store, const std::string& key, const Store::Bytes& value) {
            store.set(key, value);
          },
          WithoutGil())
      .def(
          "get", [](const Store& store, const std::string& key) { return store.get(key); },
          WithoutGil())
      .def("has", &Store::has, WithoutGil())
      .def("add", &Store::add, WithoutGil())
      .def("remove", &Store::remove, WithoutGil());
}

}  // namespace shahmat::python

const shahmat::TrainingBackend& shahmat::training_backend() {
  static const python::PyTorchTraining own;
  return own;
}
