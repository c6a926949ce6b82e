// benchmarks/gpu-check builds and runs this.
#include <algorithm>
#include <iostream>

#include "base/error.h"
#include "base/host/system.h"
#include "base/stopwatch.h"
#include "benchmarks/gpu/checks.h"
#include "benchmarks/gpu/child.h"

namespace shahmat::gpu_check {
namespace {

using Words = std::vector<std::string>;

struct Part {
  std::string_view name;
  void (*run)(const Setup&, Report&);
  double seconds;  // that it may take on a GPU
  bool by_default = true;
};

// Most valuable first. With the build, those run by default fit into ten minutes.
constexpr std::array<Part, 10> kParts{{{"outputs", check_outputs, 60},
                                       {"paths", compare_paths, 90},
                                       {"speeds", measure_speeds, 140},
                                       {"latency", measure_latency, 20},
                                       {"training", check_training, 60},
                                       {"memory", check_memory_limit, 30},
                                       {"ranks", check_ranks, 45},
                                       {"kernels", run_kernels, 15},
                                       {"sharing", run_sharing_kernels, 15, false},
                                       {"sweep", sweep_settings, 540, false}}};
constexpr double kSecondsOnTheCpu = 600;

const Part& part_named(std::string_view name) {
  const auto* part = std::ranges::find(kParts, name, &Part::name);
  if (part != kParts.end()) return *part;
  std::string names;
  for (const Part& each : kParts) names += concat(' ', each.name);
  throw InputError("there is no part ", in_quotes(name), ": the parts are", names);
}

Setup setup_for(const std::string& device, const std::string& lc0 = "") {
  return {device, choose_devices(device), granted_cores(), lc0};
}

int run_alone(const Setup& setup, const Part& part) {
  std::cout << "On " << describe(setup.devices) << ", with LibTorch " << libtorch_version()
            << " and " << setup.threads << " threads.\n\n"
            << std::flush;
  Report report;
  report.attempt(part.name, [&] { part.run(setup, report); });
  return report.passed() ? 0 : 1;
}

// Neither a crash nor a hang of one part, nor what it leaves on the GPU, reaches the next.
int run_parts(const std::string& device, const std::vector<Part>& parts,
              std::optional<double> seconds, const std::string& lc0) {
  bool passed = true;
  for (const Part& part : parts) {
    std::cout << "\n### " << part.name << "\n\n" << std::flush;
    const Stopwatch clock;
    const Child::End end =
        Child({device, "--alone", std::string(part.name), lc0})
            .wait(seconds.value_or(device == "cpu" ? kSecondsOnTheCpu : part.seconds));
    if (end.status == 2) return 2;
    passed = passed && end.status == 0;
    std::cout << concat("\nThe part ", part.name, end.status == 0 ? " passed" : " FAILED", " in ",
                        std::lround(clock.seconds()), " s", end.mishap.empty() ? "" : ": ",
                        end.mishap, ".\n")
              << std::flush;
  }
  return passed ? 0 : 1;
}

int run(const Words& words) {
  if (words.size() > 2 && words[1] == "--exec") Child::become({words.begin() + 2, words.end()});
  if (words.size() == 4 && words[1] == "--alone")
    return run_alone(setup_for(words[0], words[3]), part_named(words[2]));
  if (words.size() == 4 && words[1] == "--rank") {
    serve_as_rank(setup_for(words[0]), std::stoi(words[2]), words[3]);
    return 0;
  }
  constexpr std::string_view kUsage =
      "usage: gpu-check DEVICE [--only PART]... [--seconds N] [--lc0 PROGRAM]";
  if (words.size() % 2 == 0) throw InputError(kUsage);
  std::vector<Part> parts;
  std::optional<double> seconds;
  std::string lc0;
  for (size_t i = 1; i < words.size(); i += 2) {
    if (words[i] == "--only") {
      for (const std::string_view name : split(words[i + 1], ','))
        parts.push_back(part_named(name));
    } else if (words[i] == "--seconds") {
      seconds = parse_number<double>(words[i + 1]);
      if (!(seconds > 0))
        throw InputError("--seconds must be above 0, not ", in_quotes(words[i + 1]));
    } else if (words[i] == "--lc0") {
      lc0 = find_program(words[i + 1]);
      if (lc0.empty()) throw InputError("there is no program ", in_quotes(words[i + 1]));
    } else {
      throw InputError(kUsage);
    }
  }
  if (parts.empty()) std::ranges::copy_if(kParts, std::back_inserter(parts), &Part::by_default);
  if (!lc0.empty() && std::ranges::count(parts, "paths", &Part::name) == 0)
    throw InputError("--lc0 is for the part paths, which --only leaves out");
  return run_parts(words[0], parts, seconds, lc0);
}

}  // namespace
}  // namespace shahmat::gpu_check

int main(int argc, char** argv) {
  try {
    using shahmat::gpu_check::Child;
    return shahmat::gpu_check::run(Child::end_with_parent({argv + 1, argv + argc}));
  } catch (const std::exception& error) {
    std::cerr << "gpu-check: " << error.what() << '\n';
    return dynamic_cast<const shahmat::InputError*>(&error) != nullptr ? 2 : 1;
  }
}
