#pragma once

#include <string>

#include "source/host/recording.hpp"
#include "store/host/capture_label.hpp"

namespace rdmakit {

/// Throws UsageError unless `directory` is new or empty.
void require_room_for_capture(const std::string& directory);

/// Writes what was recorded of the tree at `source` as a tree of the same shape, whose links all stay
/// inside it. Throws Failure.
void write_capture(const Recording& recording, const std::string& source, const CaptureLabel& label,
                   const std::string& directory);

}  // namespace rdmakit
