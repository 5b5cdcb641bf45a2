#pragma once

#include <functional>
#include <string>

namespace rdmakit {

/// Tells the user of something that does not stop the run, nor make it incomplete.
using Warn = std::function<void(const std::string&)>;

}  // namespace rdmakit
