#pragma once

#include "base/text.h"

namespace shahmat {

// How long work tells its caller what it is doing. Either may be called from any thread.
struct Observer {
  Notify note = [](const std::string&) {};      // a warning or a remark, to be kept
  Notify progress = [](const std::string&) {};  // a line that takes the last one's place
};

}  // namespace shahmat
