#pragma once

#include <string>

#include "base/clock.hpp"
#include "base/input_file.hpp"

namespace rdmakit {

/// The file at the top of a capture that says what it is.
constexpr const char* capture_label_name = "rdmakit-capture";
constexpr unsigned capture_version = 1;

struct CaptureLabel {
  WallTime time;
};

/// Throws UsageError, also for a version that this release does not know.
CaptureLabel parse_capture_label(const InputFile& file);
std::string capture_label_text(const CaptureLabel& label);

}  // namespace rdmakit
