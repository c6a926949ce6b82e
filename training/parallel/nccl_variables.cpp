#include "training/parallel/nccl_variables.h"

#include <cstdlib>

#include "base/text.h"

namespace shahmat {

void set_nccl_variables(const Meeting& meeting) {
  // With this one, the group's id is a constant, and not a random number passed through the store.
  ::unsetenv("NCCL_COMM_ID");
  // Its status service listens for the whole job, and asks for no secret.
  ::setenv("NCCL_RAS_ENABLE", "0", 0);
  // Opens its connections for data. Before NCCL 2.30.7, that is a constant.
  ::setenv("NCCL_SOCKET_MAGIC", concat(meeting.secret).c_str(), 0);
  if (meeting.on_one_host) ::setenv("NCCL_SOCKET_IFNAME", "lo", 0);
}

}  // namespace shahmat
