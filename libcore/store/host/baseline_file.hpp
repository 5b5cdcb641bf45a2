#pragma once

#include "base/input_file.hpp"
#include "format/json_writer.hpp"
#include "model/fault.hpp"
#include "model/host/baseline.hpp"

namespace rdmakit {

/// For StateFile.
constexpr const char* baseline_kind = "rdmastat check";
constexpr unsigned baseline_version = 1;
/// The timer, the gates of jobs that start together, and whoever closes a fault take turns with one file.
constexpr Seconds baseline_patience{5};
/// Within a sysroot.
constexpr const char* usual_host_state = "var/lib/rdmakit/host-check.json";

struct HostState {
  HostBaseline baseline;
  FaultBook book;
};

/// Throws UsageError.
HostState parse_host_state(const InputFile& file);
/// The members of a state file that follow its kind and version.
void write_host_state(JsonWriter& json, const HostBaseline& baseline, const FaultBook& book);

}  // namespace rdmakit
