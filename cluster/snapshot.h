#pragma once

#include "rundir/layout/run_directory.h"

namespace shahmat {

// Where the run keeps its own copy of a program, which a rebuild cannot disturb. Another build gets
// another name.
fs::path snapshot_path(const RunDirectory& run, const fs::path& program);

// Makes that copy, unless it is there.
void take_snapshot(const RunDirectory& run, const fs::path& program);

// The same for an Apptainer image, but unpacked: Slurm's signals would end the process that mounts
// its file, and with it a job that has yet to save. A folder stays where it is.
fs::path unpacked_image_path(const RunDirectory& run, const fs::path& image);

// `setup` is the jobs' shell code, which is run if it is needed to find apptainer.
void unpack_image(const RunDirectory& run, const fs::path& image, const std::string& setup);

// For a run that has no jobs.
void remove_snapshots_except(const RunDirectory& run, const fs::path& kept);

}  // namespace shahmat
