#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "check/finding.hpp"

namespace rdmakit {

/// A host's ports or devices: "mlx5_0/1, mlx5_1/1", cut short if there are many.
inline std::string members_text(const Finding& finding) {
  constexpr size_t most_named = 8;
  std::vector<std::string> texts;
  for (size_t i = 0; i < std::min(finding.members.size(), most_named); ++i)
    texts.push_back(finding.members[i].front().text());
  if (finding.members.size() > most_named)
    texts.push_back(fmt::format("and {} more", finding.members.size() - most_named));
  return join(texts, ", ");
}

}  // namespace rdmakit
