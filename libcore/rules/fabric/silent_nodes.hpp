#pragma once

#include <string>

#include "check/finding.hpp"

namespace rdmakit {

/// Whether the silent ports of a finding are cabled like the adapters of one host.
bool is_silent_host(const Finding& finding);

}  // namespace rdmakit
