#include "store/host/capture_label.hpp"

#include "base/line_reader.hpp"
#include "base/text.hpp"
#include "base/version.hpp"

namespace rdmakit {

CaptureLabel parse_capture_label(const InputFile& file) {
  std::optional<uint64_t> found_version;
  std::optional<WallTime> time;
  LineReader lines(file);
  while (const auto line = lines.next()) {
    if (line->starts_with('#')) continue;
    const size_t equals = line->find('=');
    if (equals == std::string_view::npos) throw lines.error("expected NAME=VALUE, not {}", excerpt(*line));
    const std::string name = to_lower(trim(line->substr(0, equals)));
    const std::string_view value = trim(line->substr(equals + 1));
    if (name == "version") {
      found_version = parse_integer(value);
      if (!found_version || *found_version > capture_version) {
        throw lines.error("the capture has version {}, and this release reads up to {}; upgrade to read it",
                          excerpt(value), capture_version);
      }
    } else if (name == "time") {
      time = parse_rfc3339(value);
      if (!time) throw lines.error("{} is not a time such as 2026-01-31T12:00:00Z", excerpt(value));
    }
  }
  if (!found_version || !time)
    throw UsageError("{} has no line {}=", file.name, found_version ? "time" : "version");
  return {*time};
}

std::string capture_label_text(const CaptureLabel& label) {
  return fmt::format("version={}\ntime={}\nrdmakit={}\n", capture_version, to_rfc3339(label.time), version());
}

}  // namespace rdmakit
