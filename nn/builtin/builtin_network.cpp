#include "nn/builtin/builtin_network.h"

#include "base/embed.h"
#include "nn/file/network_file.h"

SHAHMAT_EMBED(shahmat_builtin, SHAHMAT_BUILTIN_NETWORK);

namespace shahmat {

Network builtin_network() { return decode_network({shahmat_builtin_begin, shahmat_builtin_end}); }

}  // namespace shahmat
