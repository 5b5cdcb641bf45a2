#pragma once

#include <cstdlib>
#include <string>

namespace rdmakit {

constexpr const char* usual_history = "/var/lib/rdmakit/fabric.db";

/// Where the shipped timer writes, unless RDMAKIT_HISTORY names another file.
inline std::string timers_history() {
  const char* named = std::getenv("RDMAKIT_HISTORY");
  return named != nullptr && *named != '\0' ? named : usual_history;
}

}  // namespace rdmakit
