#pragma once

#include "base/input_file.hpp"
#include "base/warn.hpp"
#include "model/fabric/sweep.hpp"

namespace rdmakit {

/// For the formats that are read into memory whole.
constexpr size_t saved_fabric_limit = 128 * mebibyte;
/// With --counters, ibqueryerrors prints several hundred bytes a port, so it is read piece by piece.
constexpr size_t ibqueryerrors_text_limit = 512 * mebibyte;
/// ibdiagnet's .db_csv and .cables are mostly what a sweep does not need, so they are read piece by piece.
constexpr size_t ibdiagnet_csv_limit = 4096 * mebibyte;

bool is_snapshot_text(std::string_view text);

/// Reads a snapshot, or any format of the table in text_formats.cpp, and tells them apart by `file.text`.
/// Throws UsageError with the file, line and cause.
Sweep parse_saved_fabric(const InputFile& file, const Warn& warn);

}  // namespace rdmakit
