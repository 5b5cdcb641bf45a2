#pragma once

#include <functional>
#include <optional>
#include <string>

#include "model/module.hpp"

namespace rdmakit {

/// A module's memory has a lower half of 128 bytes, and numbered pages that take turns as its upper half.
/// Gives the page, or the lower half for nothing. It is empty if that cannot be read.
using ModulePages = std::function<std::string(std::optional<uint8_t> page)>;

/// For QSFP (SFF-8636), and for QSFP112, QSFP-DD and OSFP (CMIS). It asks only for the pages that it needs.
std::optional<Module> decode_module(const ModulePages& pages);

}  // namespace rdmakit
