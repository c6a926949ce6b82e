#include "rundir/ladder_record.h"

#include "base/error.h"
#include "base/host/writing.h"
#include "rundir/settings_file.h"

namespace shahmat {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LadderMatch, step, positions, won, games, score, nodes,
                                   predecessor_nodes)

namespace {

constexpr std::string_view kAttemptSuffix = ".json";

fs::path record_of(const RunDirectory& run, uint64_t number) {
  return run.ladder() / concat(RunDirectory::numbered(number), kAttemptSuffix);
}

Attempt read_attempt(const fs::path& path, uint64_t number) {
  try {
    const nlohmann::json record = nlohmann::json::parse(read_file(path, kMaxSettingsBytes));
    const auto match = [&](const char* name) {
      return record.at(name).is_null() ? std::nullopt
                                       : std::optional(record[name].get<LadderMatch>());
    };
    return {number,         record.at("rung"), record.at("network"), record.at("predecessor"),
            match("trial"), match("rematch")};
  } catch (const nlohmann::json::exception&) {
    throw InputError(path.string(), " is damaged: restore it, or delete it and its folder");
  }
}

}  // namespace

std::vector<Attempt> Attempt::all_of(const RunDirectory& run) {
  std::vector<Attempt> all;
  for (const fs::path name : list_names(run.ladder())) {
    const auto number = parse_number<uint64_t>(name.stem().string());
    if (number && name.extension() == kAttemptSuffix)
      all.push_back(read_attempt(run.ladder() / name, *number));
  }
  std::ranges::sort(all, {}, &Attempt::number);
  return all;
}

void Attempt::store(const RunDirectory& run) const {
  write_atomically(record_of(run, number), to_text(report()) + '\n');
}

Json Attempt::report() const {
  const auto fields_of = [](const std::optional<LadderMatch>& match) {
    return match ? Json(nlohmann::json(*match)) : Json();
  };
  const char* state = trial ? "refused" : "learning";
  if (took_over()) state = gave_way() ? "gave way" : "took over";
  return {{"rung", rung},   {"network", network},        {"predecessor", predecessor},
          {"state", state}, {"trial", fields_of(trial)}, {"rematch", fields_of(rematch)}};
}

}  // namespace shahmat
