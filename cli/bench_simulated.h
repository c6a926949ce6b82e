#pragma once

#include "nn/network.h"
#include "rundir/heartbeat.h"

// The parts of `bench` whose GPU is simulated. All that runs on the CPU is real.
namespace shahmat::cli {

// Whether two threads of self-play can keep a GPU busy.
void bench_feed(Json& results);
// What self-play gains by its cache, where the device is the limit and where the cores are.
void bench_cache(const Network& network, Json& results);
// What publishing and rating cost a learner.
void bench_beside(Json& results);

}  // namespace shahmat::cli
