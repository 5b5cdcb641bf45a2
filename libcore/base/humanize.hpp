#pragma once

#include <string>

#include "base/clock.hpp"

namespace rdmakit {

/// Three digits and a decimal prefix: 999, 1.50k, 12.3M.
std::string human_count(double count);
/// Three digits and a decimal unit: 999 B, 1.50 kB, 12.3 MB.
std::string human_bytes(double bytes);
/// Two digits at most: 2e-7, 1.5e-12. What is too small ever to be measured is 0.
std::string tiny_number(double number);
/// 0.25 s, 42 s, 5.0 min, 3.5 h, 12 days.
std::string human_duration(Seconds span);

}  // namespace rdmakit
