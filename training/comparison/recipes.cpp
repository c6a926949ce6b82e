#include "training/comparison/recipes.h"

#include <set>

#include "nn/file/network_file.h"
#include "training/config/settings.h"

namespace shahmat {
namespace {

struct Making {
  Settings settings;
  Provenance provenance;
};

std::vector<std::string> differences(const Making& one, const Making& other) {
  std::vector<std::string> keys = one.settings.keys_changed_from(other.settings);
  std::erase_if(keys, [](const std::string& key) {
    return key == "run.seed" || key == "run.disk_gb" || key.starts_with("rating.");
  });
  return keys;
}

bool is_another_seed(const Making& one, const Making& other) {
  const Provenance& own = one.provenance;
  const Provenance& theirs = other.provenance;
  return differences(one, other).empty() && own.program == theirs.program &&
         own.parent == theirs.parent && own.teachers == theirs.teachers &&
         own.data == theirs.data &&
         one.settings.value_of("run.seed") != other.settings.value_of("run.seed");
}

void name_recipes(std::vector<Recipe>& recipes, std::span<const Making> makings) {
  constexpr size_t kMostKeys = 3;
  std::set<std::string> keys;
  for (const Making& making : makings) {
    for (std::string& key : differences(making, makings.front())) keys.insert(std::move(key));
  }
  std::vector<std::string> names;
  for (const Recipe& recipe : recipes) {
    std::string& name = names.emplace_back();
    for (const std::string& key : keys)
      name += concat(name.empty() ? "" : " ", key, '=',
                     toml_text(makings[recipe.runs[0]].settings.value_of(key)));
  }
  if (keys.empty() || keys.size() > kMostKeys ||
      std::set(names.begin(), names.end()).size() < names.size())
    return;
  for (size_t i = 0; i < names.size(); ++i) recipes[i].name = names[i];
}

}  // namespace

std::vector<Recipe> recipes_of(std::span<const RunDirectory> runs,
                               std::span<const fs::path> newest_networks) {
  std::vector<Making> makings;
  std::vector<Recipe> recipes;
  for (size_t i = 0; i < runs.size(); ++i) {
    makings.push_back({Settings::stored_in(runs[i].newest_config().value_or("")),
                       read_network(newest_networks[i]).provenance});
    const auto takes_it = [&](const Recipe& recipe) {
      return std::ranges::all_of(
          recipe.runs, [&](size_t other) { return is_another_seed(makings[i], makings[other]); });
    };
    if (const auto found = std::ranges::find_if(recipes, takes_it); found != recipes.end()) {
      found->runs.push_back(i);
    } else {
      recipes.push_back({runs[i].root().string(), {i}});
    }
  }
  name_recipes(recipes, makings);
  return recipes;
}

}  // namespace shahmat
