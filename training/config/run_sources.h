#pragma once

#include "nn/network.h"
#include "rundir/layout/run_directory.h"

namespace shahmat {

// What a run takes from outside itself. It is stored, so that --run alone resumes.
struct RunSources {
  // Of a run that has stored none, empty. Throws InputError if the file is damaged.
  static RunSources read(const RunDirectory& run);
  void store(const RunDirectory& run) const;

  void set_parent(const std::string& given, const Network& network);
  void set_teacher(const std::string& given, const Network& network);
  void set_data(const std::vector<std::string>& given);
  // The run's own copy, since the original may change or go.
  fs::path teacher_file(const RunDirectory& run) const;

  bool operator==(const RunSources&) const = default;

  std::optional<Provenance::Source> parent;  // with its absolute path, or a built-in name
  std::optional<uint64_t> teacher;           // its id
  std::vector<std::string> data;             // absolute paths
  uint64_t shards = 0;                       // that they held at the last start
  std::vector<Provenance::Source> all_teachers, all_data;
};

// A network's or a folder's name as it is remembered: absolute, if it is a path.
std::string lasting_name(const std::string& given);
// Its last part.
std::string short_name(const std::string& given);

}  // namespace shahmat
