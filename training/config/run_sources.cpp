#include "training/config/run_sources.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/host/writing.h"
#include "base/report/json.h"
#include "base/sealed/sealed.h"

namespace shahmat {
namespace {

constexpr unsigned kSourcesVersion = 1;
constexpr size_t kMostDataNames = 16;

fs::path sources_file(const RunDirectory& run) { return run.sources() / "list"; }

void add_once(std::vector<Provenance::Source>& all, const Provenance::Source& source) {
  if (std::ranges::count(all, source) == 0) all.push_back(source);
}

Json json_of(const std::vector<Provenance::Source>& sources) {
  Json list = Json::array();
  for (const auto& [name, id] : sources) list.push_back({{"name", name}, {"id", id}});
  return list;
}

std::vector<Provenance::Source> sources_of(const Json& list) {
  std::vector<Provenance::Source> sources;
  for (const Json& entry : list) sources.push_back({entry.at("name"), entry.at("id")});
  return sources;
}

}  // namespace

RunSources RunSources::read(const RunDirectory& run) {
  const fs::path file = sources_file(run);
  if (!fs::exists(file)) return {};
  const std::string bytes = read_file(file, kMaxSealedBytes);
  return naming(file.string(), [&] {
    const Json stored = Json::from_cbor(unseal("sources", kSourcesVersion, bytes));
    RunSources sources{.parent = {},
                       .teacher = {},
                       .data = stored.at("data"),
                       .shards = stored.at("shards"),
                       .all_teachers = sources_of(stored.at("all_teachers")),
                       .all_data = sources_of(stored.at("all_data"))};
    if (stored.contains("parent")) sources.parent = sources_of(stored["parent"]).at(0);
    if (stored.contains("teacher")) sources.teacher = stored["teacher"].get<uint64_t>();
    return sources;
  });
}

// Not as JSON text, which cannot hold every path.
void RunSources::store(const RunDirectory& run) const {
  Json stored{{"data", data},
              {"shards", shards},
              {"all_teachers", json_of(all_teachers)},
              {"all_data", json_of(all_data)}};
  if (parent) stored["parent"] = json_of({*parent});
  if (teacher) stored["teacher"] = *teacher;
  std::string bytes;
  Json::to_cbor(stored, bytes);
  write_atomically(sources_file(run), seal("sources", kSourcesVersion, bytes));
}

void RunSources::set_parent(const std::string& given, const Network& network) {
  // A cluster's learner is given a copy.
  if (!parent || parent->id != network.id()) parent = {lasting_name(given), network.id()};
}

void RunSources::set_teacher(const std::string& given, const Network& network) {
  teacher = network.id();
  add_once(all_teachers, {short_name(given), network.id()});
}

void RunSources::set_data(const std::vector<std::string>& given) {
  std::vector<std::string> paths(given.size());
  std::ranges::transform(given, paths.begin(), lasting_name);
  if (std::exchange(data, paths) != paths) shards = 0;
  if (given.size() > kMostDataNames) {
    add_once(all_data, {concat(short_name(given[0]), " and ", given.size() - 1, " more")});
    return;
  }
  for (const std::string& path : given) add_once(all_data, {short_name(path)});
}

fs::path RunSources::teacher_file(const RunDirectory& run) const {
  return run.sources() / fmt::format("teacher-{:016x}.net", teacher.value_or(0));
}

std::string lasting_name(const std::string& given) {
  return fs::exists(given) ? fs::canonical(given).string() : given;
}

std::string short_name(const std::string& given) {
  return fs::path(lasting_name(given)).filename();
}

}  // namespace shahmat
