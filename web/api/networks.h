#pragma once

#include <list>
#include <mutex>
#include <optional>

#include "engine/search/evaluator.h"
#include "rundir/layout/run_directory.h"

namespace shahmat::web {

// Opens `builtin` or a file, as the program does everywhere.
using NetworkOpener = std::function<EvaluatorFactory(const std::string& source)>;

struct OpenNetwork {
  std::string name;
  EvaluatorFactory evaluators;
};

// The networks that requests may name. A name is only ever compared with a list, and never made
// into a path. Safe on any thread.
class Networks {
 public:
  static constexpr std::string_view kGiven = "given", kNewest = "newest", kBuiltin = "builtin";

  // Throws InputError if `given` cannot be opened.
  Networks(NetworkOpener open, const std::optional<std::string>& given,
           std::optional<RunDirectory> run);

  // The first is the default.
  std::vector<std::string> names() const;
  // Throws NotFound.
  OpenNetwork find(const std::optional<std::string>& name);

 private:
  std::vector<Publication> published() const;
  OpenNetwork load(const std::string& name, const std::string& source);

  NetworkOpener open_;
  EvaluatorFactory given_;
  bool builtin_first_;
  std::optional<RunDirectory> run_;
  std::mutex mutex_;
  std::list<OpenNetwork> loaded_;  // the last used first
};

}  // namespace shahmat::web
