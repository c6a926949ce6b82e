#include "nn/builtin/builtin_network.h"

#include "base/embed.h"
#include "nn/file/network_file.h"

SHAHMAT_EMBED(shahmat_builtin, SHAHMAT_BUILTIN_NETWORK);
SHAHMAT_EMBED(shahmat_small, SHAHMAT_SMALL_NETWORK);

namespace shahmat {

Network builtin_network() { return decode_network({shahmat_builtin_begin, shahmat_builtin_end}); }

Network small_builtin_network() { return decode_network({shahmat_small_begin, shahmat_small_end}); }

}  // namespace shahmat
