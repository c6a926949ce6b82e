#include "cluster/gpu_options.h"

#include <algorithm>

#include "base/text.h"

namespace shahmat {
namespace {

// One of the user's options that asks for GPUs.
struct GpuOption {
  std::string name;
  std::string type{};
  int64_t count = 0;
  std::string others{};  // what else its list asks for, each with a comma after it
};

// The other options list nothing but GPUs.
bool lists_any_resource(std::string_view name) { return name == "gres" || name == "tres-per-task"; }

// Its entries are as 2, h100:2, gpu, gpu:h100:2 or gres/gpu:h100=2.
GpuOption read_gpu_option(const SbatchOptions& given, const std::string& name) {
  GpuOption option{.name = name};
  const std::string list = given.text(name).value_or("");
  for (const std::string_view entry : split(list, ',')) {
    if (entry.empty()) continue;
    std::string text(entry);
    std::ranges::replace_if(text, [](char c) { return c == '=' || c == '/'; }, ':');
    std::vector<std::string_view> fields = split(text, ':');
    std::erase(fields, "gres");
    if (std::erase(fields, "gpu") == 0 && lists_any_resource(name)) {
      option.others += concat(entry, ',');
      continue;
    }
    const auto count = fields.empty() ? std::nullopt : parse_number<int>(fields.back());
    if (count) fields.pop_back();
    option.count += count.value_or(1);
    if (!fields.empty()) option.type = fields.front();
  }
  return option;
}

// Those that say most exactly what a node gets come first.
std::vector<GpuOption> gpu_options_in(const SbatchOptions& given) {
  std::vector<GpuOption> options;
  for (const char* name :
       {"gres", "gpus-per-node", "gpus-per-task", "tres-per-task", "gpus-per-socket", "gpus"}) {
    if (GpuOption option = read_gpu_option(given, name); option.count > 0)
      options.push_back(std::move(option));
  }
  return options;
}

// Slurm may spread a total unevenly, and a count by socket alone may give a node none.
bool settles_each_node(const GpuOption& option, int nodes) {
  return option.name == "gpus" ? nodes == 1 : option.name != "gpus-per-socket";
}

std::pair<std::string, std::string> spelled_out(const GpuOption& option) {
  const std::string& type = option.type;
  if (option.name == "tres-per-task") {
    return {option.name,
            concat(option.others, "gres/gpu", type.empty() ? "" : ":", type, '=', option.count)};
  }
  return {option.name, concat(option.others, option.name == "gres" ? "gpu:" : "", type,
                              type.empty() ? "" : ":", option.count)};
}

}  // namespace

int64_t gpus_granted_a_node(const JobRequest& request) {
  const std::vector<GpuOption> options = gpu_options_in(request.given);
  if (options.empty()) return request.gpus_a_node;
  const GpuOption& option = options.front();
  if (option.name == "gpus") return option.count / request.nodes;
  if (option.name.ends_with("per-task")) return option.count * request.tasks_a_node;
  if (option.name == "gpus-per-socket")
    return option.count * request.given.number("sockets-per-node").value_or(1);
  return option.count;
}

std::vector<std::pair<std::string, std::string>> gpu_options(const JobRequest& request,
                                                             const std::string& gpu_type) {
  std::vector<std::pair<std::string, std::string>> added;
  std::vector<GpuOption> options = gpu_options_in(request.given);
  for (GpuOption& option : options) {
    if (!option.type.empty() || gpu_type.empty()) continue;
    option.type = gpu_type;
    added.push_back(spelled_out(option));
  }
  if (options.empty() || !settles_each_node(options.front(), request.nodes)) {
    // A second --gres replaces the first, so it repeats what the user's asks for.
    GpuOption gres = read_gpu_option(request.given, "gres");
    gres.type = options.empty() ? gpu_type : options.front().type;
    gres.count = gpus_granted_a_node(request);
    if (gres.count > 0) added.push_back(spelled_out(gres));
  }
  return added;
}

}  // namespace shahmat
