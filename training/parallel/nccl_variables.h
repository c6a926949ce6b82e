#pragma once

#include "training/parallel/meeting.h"

namespace shahmat {

// Closes NCCL's own sockets to strangers, as far as its environment variables can. The user's
// choices stand, but for one that would let anyone join.
void set_nccl_variables(const Meeting& meeting);

}  // namespace shahmat
