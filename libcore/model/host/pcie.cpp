#include "model/host/pcie.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace rdmakit {

std::optional<double> PcieLink::gbps() const {
  if (!gigatransfers || !width) return std::nullopt;
  const double coding = *gigatransfers <= 5 ? 8.0 / 10 : *gigatransfers <= 32 ? 128.0 / 130 : 1;
  return *gigatransfers * *width * coding;
}

std::string to_string(const PcieLink& link) {
  constexpr std::array generations{2.5, 5.0, 8.0, 16.0, 32.0, 64.0, 128.0};
  std::vector<std::string> words;
  if (link.gigatransfers) {
    const auto* found = std::find(generations.begin(), generations.end(), *link.gigatransfers);
    words.push_back(found != generations.end() ? fmt::format("Gen{}", found - generations.begin() + 1)
                                               : fmt::format("{} GT/s", *link.gigatransfers));
  }
  if (link.width) words.push_back(fmt::format("x{}", *link.width));
  return join(words, " ");
}

PcieLink PcieHop::possible() const {
  const auto lower = [](const auto& a, const auto& b) { return a && b ? std::min(a, b) : std::max(a, b); };
  return {lower(device_max.gigatransfers, bridge_max.gigatransfers),
          lower(device_max.width, bridge_max.width)};
}

}  // namespace rdmakit
