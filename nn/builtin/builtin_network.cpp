#include "nn/builtin/builtin_network.h"

#include "nn/file/network_file.h"

asm(".pushsection .rodata\n"
    "/* " SHAHMAT_BUILTIN_HASH
    " */\n"
    "shahmat_builtin_begin:\n"
    ".incbin \"" SHAHMAT_BUILTIN_NETWORK
    "\"\n"
    "shahmat_builtin_end:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char shahmat_builtin_begin[], shahmat_builtin_end[];

namespace shahmat {

Network builtin_network() { return decode_network({shahmat_builtin_begin, shahmat_builtin_end}); }

}  // namespace shahmat
