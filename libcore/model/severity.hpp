#pragma once

#include <array>
#include <string_view>

namespace rdmakit {

enum class Severity { info, warning, critical };

constexpr std::array<std::string_view, 3> severity_names{"info", "warning", "critical"};

inline std::string_view to_string(Severity severity) {
  return severity_names[static_cast<size_t>(severity)];
}

}  // namespace rdmakit
