#pragma once

#include "base/text.h"
#include "selfplay/worker_options.h"

namespace shahmat {

// The games' options, with the positions and the tables that the paths name. Throws InputError.
SelfplayOptions with_outside_knowledge(const WorkerOptions& options, const Notify& notify);

// For a refusal before anything is written.
inline void check_outside_knowledge(const WorkerOptions& options) {
  with_outside_knowledge(options, [](const std::string&) {});
}

}  // namespace shahmat
