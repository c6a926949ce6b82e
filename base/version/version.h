#pragma once

namespace shahmat {

// Such as "0.1.0 (commit 1a2b3c4d5e)". The commit ends in "-dirty" if the source had been changed.
const char* program_version();

}  // namespace shahmat
