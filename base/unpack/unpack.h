#pragma once

#include "base/files.h"

namespace shahmat {

// Unpacks gzip, zstd, xz or bzip2 as it is read, told apart by content, and lets any other data
// through. This, or reading, throws InputError for data that is damaged or cut short.
ByteSource unpacked(ByteSource source);

}  // namespace shahmat
