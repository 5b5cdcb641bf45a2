#include "report/finding_row.hpp"

#include <set>

namespace rdmakit {

std::string FindingRow::advice_text(bool verbose) const {
  return verbose ? fmt::format("{} (Rule {}.)", advice, finding->rule->name) : advice;
}

FindingRows rows_of(const Findings& findings, Repeat repeat, const std::string& host) {
  FindingRows rows;
  rows.reserve(findings.size());
  std::set<std::string> told;
  for (const Finding& finding : findings) {
    auto [evidence, advice] = finding.sentences();
    const std::string where = heading_of(finding.ends);
    for (const std::string& remark : finding.remarks.sentences) {
      if (repeat == Repeat::remarks || told.insert(where + remark).second) evidence += " " + remark;
    }
    rows.push_back({&finding, where, host.empty() ? finding.hosts() : std::vector{host}, std::move(evidence),
                    std::move(advice)});
  }
  return rows;
}

NamedValues fields_of(const Place& place) {
  if (place.names().seen_from == Place::SeenFrom::fabric)
    return {{"guid", guid_text(is_stand_in(place.guid().value_or(0)) ? std::nullopt : place.guid())},
            {"name", place.name()},
            {"port", place.port()},
            {"label", text_or_absent(place.label())}};
  if (place.names().seen_from == Place::SeenFrom::trace) return {{"address", place.name()}};
  NamedValues fields{{"device", text_or_absent(place.device())}, {"port", place.port()}};
  if (!place.names().owner.empty()) fields.insert(fields.begin(), {"owner", place.names().owner});
  if (place.names().seen_from == Place::SeenFrom::fleet)
    fields.insert(fields.begin(), {"host", place.host()});
  return fields;
}

void write_ends(JsonWriter& json, const Places& ends) {
  json.objects(ends, [&](const Place& end) {
    json.members(fields_of(end));
    if (end.names().seen_from == Place::SeenFrom::fabric)
      json.members({{"subnet", text_or_absent(end.subnet())}, {"plane", end.plane()}});
  });
}

Value time_value(std::optional<WallTime> time) {
  return time ? Value(to_rfc3339(*time)) : Value();
}

}  // namespace rdmakit
