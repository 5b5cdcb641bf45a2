#pragma once

#include <string>

#include "base/environment.hpp"

namespace rdmakit {

constexpr const char* usual_history = "/var/lib/rdmakit/fabric.db";

/// Where the shipped timer writes, unless RDMAKIT_HISTORY names another file.
inline std::string timers_history() {
  return environment_variable("RDMAKIT_HISTORY", usual_history);
}

}  // namespace rdmakit
