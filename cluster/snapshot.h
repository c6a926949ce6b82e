#pragma once

#include "rundir/run_directory.h"

namespace shahmat {

// Where the run keeps its own copy of a program or an image, which a rebuild cannot disturb.
// Another build gets another name. An unpacked image has too many files, and stays where it is.
fs::path snapshot_path(const RunDirectory& run, const fs::path& original);

// Makes that copy, unless it is there.
void take_snapshot(const RunDirectory& run, const fs::path& original);

// For a run that has no jobs.
void remove_snapshots_except(const RunDirectory& run, const fs::path& kept);

}  // namespace shahmat
