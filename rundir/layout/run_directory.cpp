#include "rundir/layout/run_directory.h"

#include <algorithm>
#include <tuple>

#include "base/error.h"

namespace shahmat {
namespace {

constexpr std::string_view kNetworkSuffix = ".net";
constexpr std::string_view kCheckpointSuffix = ".checkpoint";

std::optional<uint64_t> number_before(std::string_view name, std::string_view suffix) {
  if (!name.ends_with(suffix)) return std::nullopt;
  return parse_number<uint64_t>(name.substr(0, name.size() - suffix.size()));
}

std::vector<uint64_t> list_numbers(const fs::path& directory, std::string_view suffix) {
  std::vector<uint64_t> numbers;
  for (const std::string& name : list_names(directory)) {
    if (const auto number = number_before(name, suffix)) numbers.push_back(*number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

std::string publication_name(uint64_t learner, uint64_t step, std::string_view suffix) {
  return concat(RunDirectory::numbered(learner), '-', zero_padded(step, 10), suffix);
}

std::optional<Publication> parse_publication(const fs::path& path, std::string_view suffix) {
  const std::string name = path.filename().string();
  const auto parts = split(name, '-');
  const auto learner = parse_number<uint64_t>(parts.front());
  const auto step = number_before(parts.back(), suffix);
  if (parts.size() != 2 || !learner || !step) return std::nullopt;
  return Publication{*learner, *step, path};
}

std::vector<Publication> list_publications(const fs::path& directory, std::string_view suffix) {
  std::vector<Publication> found;
  for (const std::string& name : list_names(directory)) {
    if (const auto entry = parse_publication(directory / name, suffix)) found.push_back(*entry);
  }
  std::ranges::sort(found, std::greater(),
                    [](const Publication& entry) { return std::tuple(entry.learner, entry.step); });
  return found;
}

}  // namespace

std::optional<Publication> parse_network_name(const std::string& name) {
  return parse_publication(name, kNetworkSuffix);
}

std::string RunDirectory::numbered(uint64_t number) { return zero_padded(number, 6); }

void RunDirectory::check_usable() const {
  if (fs::exists(root_) && !fs::is_directory(root_))
    throw InputError(root_.string(), " is a file, not a run directory");
  // In this order, since a run that is just beginning stores its settings first.
  const bool has_begun = !list_checkpoints().empty();
  if (exists()) return;
  if (has_begun) {
    throw InputError(root_.string(), " is damaged: it has checkpoints, but no settings in ",
                     configs().string(), ". Restore them, or start a new run with --init ",
                     root_.string());
  }
  for (const std::string& name : list_names(root_)) {
    const fs::path path = root_ / name;
    const std::array ours{games(),   workers(), learners(), nets(),    checkpoints(), metrics(),
                          ratings(), logs(),    configs(),  cluster(), sources()};
    if (std::ranges::count(ours, path) == 0 && name != "lost+found") {
      throw InputError(root_.string(), " is not a run, and holds other things (", name,
                       "): name a new or empty directory");
    }
  }
}

std::optional<fs::path> RunDirectory::newest_config() const {
  const auto numbers = list_numbers(configs(), ".toml");
  if (numbers.empty()) return std::nullopt;
  return configs() / (numbered(numbers.back()) + ".toml");
}

fs::path RunDirectory::next_config() const {
  return configs() / (numbered(highest_number(configs()) + 1) + ".toml");
}

fs::path RunDirectory::network(uint64_t learner, uint64_t step) const {
  return nets() / publication_name(learner, step, kNetworkSuffix);
}

fs::path RunDirectory::checkpoint(uint64_t learner, uint64_t step) const {
  return checkpoints() / publication_name(learner, step, kCheckpointSuffix);
}

std::vector<Publication> RunDirectory::list_networks() const {
  return list_publications(nets(), kNetworkSuffix);
}

std::vector<Publication> RunDirectory::list_checkpoints() const {
  return list_publications(checkpoints(), kCheckpointSuffix);
}

uint64_t highest_number(const fs::path& directory) {
  uint64_t highest = 0;
  for (const std::string& name : list_names(directory)) {
    highest = std::max(highest, parse_number<uint64_t>(split(name, '.').front()).value_or(0));
  }
  return highest;
}

fs::path shard_path(const fs::path& worker_directory, uint64_t sequence) {
  return worker_directory / RunDirectory::numbered(sequence / RunDirectory::kShardsPerBucket) /
         (zero_padded(sequence, 9) + ".games");
}

std::vector<uint64_t> list_shards(const fs::path& worker_directory, uint64_t first) {
  std::vector<uint64_t> sequences;
  for (const uint64_t bucket : list_numbers(worker_directory, "")) {
    if (bucket < first / RunDirectory::kShardsPerBucket) continue;
    for (const uint64_t sequence :
         list_numbers(worker_directory / RunDirectory::numbered(bucket), ".games")) {
      if (sequence >= first) sequences.push_back(sequence);
    }
  }
  return sequences;
}

}  // namespace shahmat
