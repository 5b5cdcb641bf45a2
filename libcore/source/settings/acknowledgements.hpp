#pragma once

#include "base/input_file.hpp"
#include "base/warn.hpp"
#include "model/acknowledgement.hpp"

namespace rdmakit {

constexpr size_t acknowledgements_limit = mebibyte;

/// Lines of a hostlist, an expiry and a reason. An entry that has expired by `now` is left out, with a
/// warning. Throws UsageError with the file, line and cause.
std::vector<Acknowledgement> parse_acknowledgements(const InputFile& file, WallTime now, const Warn& warn);

}  // namespace rdmakit
