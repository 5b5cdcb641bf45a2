#pragma once

#include <string>
#include <vector>

#include "check/finding.hpp"
#include "format/json_writer.hpp"

namespace rdmakit {

/// A finding with its sentences, ready for any format.
struct FindingRow {
  const Finding* finding = nullptr;
  std::string where;
  std::vector<std::string> hosts;
  std::string evidence;
  std::string advice;

  const Finding* operator->() const { return finding; }
  /// If `verbose`, it names the rule.
  std::string advice_text(bool verbose) const;
};

using FindingRows = std::vector<FindingRow>;

/// Prose puts the findings of one place into one paragraph, which needs each remark only once.
enum class Repeat { remarks, nothing };

/// If all are about one `host`, that is the host of each.
FindingRows rows_of(const Findings& findings, Repeat repeat, const std::string& host = {});

/// How programs are told of a place: by guid, name, port and label, or by host or owner, device and port.
NamedValues fields_of(const Place& place);
void write_ends(JsonWriter& json, const Places& ends);
/// In UTC.
Value time_value(std::optional<WallTime> time);

}  // namespace rdmakit
