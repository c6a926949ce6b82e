#pragma once

#include "base/output/destination.h"
#include "base/report/json.h"

namespace shahmat {

extern const OutputKind kPlotOutput;

// SVG, from what compare_runs() gives.
std::string strength_plot(const Json& comparison);

}  // namespace shahmat
