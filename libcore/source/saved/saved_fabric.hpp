#pragma once

#include "base/input_file.hpp"
#include "base/warn.hpp"
#include "model/fabric/sweep_builder.hpp"

namespace rdmakit {

constexpr size_t saved_fabric_limit = 128 * mebibyte;

// These throw UsageError with the file, line and cause.

/// Tells a snapshot and the kinds below apart by their contents.
Sweep parse_saved_fabric(const InputFile& file, const Warn& warn);

/// What ibqueryerrors prints, in any of its modes, with or without its stderr.
Sweep parse_ibqueryerrors_text(const InputFile& file);
/// What ibnetdiscover prints.
Sweep parse_ibnetdiscover_text(const InputFile& file);

}  // namespace rdmakit
