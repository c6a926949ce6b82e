#pragma once

#include <stop_token>

#include "training/parallel/placement.h"

namespace shahmat {

// Connections to rank 0, which only those who can read the meeting's directory can have made. Once
// all have come, nothing listens any longer.
struct Meeting {
  std::vector<Descriptor> own;     // this rank's ends
  std::vector<Descriptor> served;  // for rank 0: the other ends of every rank's, its own too
  bool on_one_host = true;
  uint64_t secret = 0;  // the same for all ranks, and of this meeting alone
};

// Throws Error if the ranks have not all come within a few minutes.
Meeting meet(const Placement& place, size_t connections_each, const std::stop_token& stop = {});

// Closes the sockets of NCCL and Gloo to strangers, as far as their environment variables can. The
// user's choices stand, but for one that would let anyone join.
void set_socket_variables(const Meeting& meeting);

}  // namespace shahmat
