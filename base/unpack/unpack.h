#pragma once

#include "base/files.h"

namespace shahmat {

// Unpacks gzip or zstd as it is read, told apart by content, and lets any other data through.
// Reading throws InputError for data that is damaged or cut short.
ByteSource unpacked(ByteSource source);

}  // namespace shahmat
