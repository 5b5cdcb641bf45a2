#pragma once

#include <string>
#include <string_view>

namespace rdmakit {

/// One zstd frame, with a checksum.
std::string packed(std::string_view bytes);
/// Throws UsageError if it is damaged, or holds more than the limit.
std::string unpacked(std::string_view frame, size_t limit);

}  // namespace rdmakit
