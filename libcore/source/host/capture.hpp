#pragma once

#include <string>

#include "base/clock.hpp"
#include "base/input_file.hpp"
#include "source/host/recording.hpp"

namespace rdmakit {

/// The file at the top of a capture that says what it is.
constexpr const char* capture_label_name = "rdmakit-capture";
constexpr unsigned capture_version = 1;

struct CaptureLabel {
  WallTime time;
};

/// Throws UsageError, also for a version that this release does not know.
CaptureLabel parse_capture_label(const InputFile& file);

/// Throws UsageError unless `directory` is new or empty.
void require_room_for_capture(const std::string& directory);

/// Writes what was recorded of the tree at `source` as a tree of the same shape, whose links all stay
/// inside it. Throws Failure.
void write_capture(const Recording& recording, const std::string& source, const CaptureLabel& label,
                   const std::string& directory);

}  // namespace rdmakit
