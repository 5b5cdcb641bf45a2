#pragma once

#include <string>
#include <vector>

namespace rdmakit {

/// Runs a program from PATH without a shell, and returns its output. Throws Failure, with the program's
/// message, if it fails or hangs.
std::string output_of(std::vector<std::string> words);

}  // namespace rdmakit
