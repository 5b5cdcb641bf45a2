#pragma once

#include <string>

#include "base/clock.hpp"

namespace rdmakit {

/// Three digits and a decimal prefix: 999, 1.50k, 12.3M.
std::string human_count(double count);
/// Three digits and a decimal unit: 999 B, 1.50 kB, 12.3 MB.
std::string human_bytes(double bytes);
/// 0.25 s, 42 s, 5.0 min, 3.5 h, 12 days.
std::string human_duration(Seconds span);

}  // namespace rdmakit
