#include "source/saved/saved_fabric.hpp"

#include "base/text.hpp"
#include "source/saved/text_formats.hpp"
#include "store/fabric/snapshot.hpp"

namespace rdmakit {

bool is_snapshot_text(std::string_view text) {
  return trim(text).starts_with('{');
}

Sweep parse_saved_fabric(const InputFile& file, const Warn& warn) {
  if (trim(file.text).empty()) throw UsageError("{} is empty", file.name);
  if (is_snapshot_text(file.text)) return parse_snapshot(file);
  const auto kind = find_text_kind(file);
  if (!kind) throw unknown_text_error(file);
  return read_saved_text(file, *kind, warn);
}

}  // namespace rdmakit
