#pragma once

#include <cstdlib>
#include <string>

namespace rdmakit {

/// A variable that is empty counts as one that is not set.
inline std::string environment_variable(const char* name, const char* otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

}  // namespace rdmakit
