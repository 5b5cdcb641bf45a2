#pragma once

#include "base/input_file.hpp"
#include "model/fabric/history.hpp"

namespace rdmakit {

constexpr size_t saved_fabric_limit = 128 * mebibyte;

// These throw UsageError with the file, line and cause.

/// Tells the three kinds below apart by their contents.
Fabric parse_saved_fabric(const InputFile& file);

/// What `ibfabricerr sweep --json` writes.
Fabric parse_snapshot(const InputFile& file);
/// What ibqueryerrors prints, in any of its modes, with or without its stderr.
Fabric parse_ibqueryerrors_text(const InputFile& file);
/// What ibnetdiscover prints.
Fabric parse_ibnetdiscover_text(const InputFile& file);

/// What --state keeps.
FabricHistory parse_fabric_state(const InputFile& file);

/// Throws UsageError unless the number can be a port's.
PortNumber checked_port_number(std::optional<uint64_t> number);
/// Throws UsageError past the limit on problems.
void add_saved_gap(Fabric& fabric, Gap gap);

}  // namespace rdmakit
