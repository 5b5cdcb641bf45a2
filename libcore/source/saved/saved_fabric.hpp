#pragma once

#include "base/input_file.hpp"
#include "base/warn.hpp"
#include "model/fabric/sweep.hpp"

namespace rdmakit {

bool is_snapshot_text(std::string_view text);

/// Reads a snapshot, or any format of the table in text_formats.cpp, and tells them apart by `file.text`.
/// Throws UsageError with the file, line and cause.
Sweep parse_saved_fabric(const InputFile& file, const Warn& warn);

}  // namespace rdmakit
