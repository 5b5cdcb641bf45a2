#pragma once

#include "base/clock.hpp"

namespace rdmakit {

/// How far the local zone is ahead of UTC at that time.
std::chrono::seconds local_offset(WallTime time);
/// For a reader who may be elsewhere: 2026-01-31 13:00:00 +01:00.
std::string to_zoned_text(WallTime time);

}  // namespace rdmakit
