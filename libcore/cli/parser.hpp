#pragma once

#include <string>
#include <vector>

#include "cli/option.hpp"

namespace rdmakit {

/// Calls each given option's setter. Throws UsageError.
/// Returns the required arguments that were left out, which --help and the like excuse.
std::vector<std::string> parse_options(const Options& options, std::vector<std::string> words);

}  // namespace rdmakit
