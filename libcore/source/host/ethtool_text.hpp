#pragma once

#include <optional>
#include <string>

#include "base/input_file.hpp"
#include "model/host/ethernet_counters.hpp"

/// The text that `ethtool -S` prints, which is also how a capture keeps it.
namespace rdmakit {

constexpr size_t ethtool_text_limit = 16 * mebibyte;

struct EthtoolText {
  Statistics statistics;
  /// The first thing that was not understood, with its file and line. The other lines still count.
  std::optional<std::string> fault;
};

/// Headings, comments and a shell's prompts are passed over.
EthtoolText parse_ethtool_text(InputFile bytes);
std::string ethtool_text(const Statistics& statistics);

}  // namespace rdmakit
