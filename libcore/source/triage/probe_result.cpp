#include "source/triage/probe_result.hpp"

#include <map>

#include "base/hostlist.hpp"
#include "model/probe/probe.hpp"
#include "store/json_input.hpp"

namespace rdmakit {
namespace {

uint64_t count_in(const Json& object, const char* name, uint64_t most = UINT32_MAX) {
  return optional_unsigned(object, name, most).value_or(0);
}

Place place_in(const Json& end) {
  const std::string host = optional_text(end, "host");
  if (host.empty()) return address_place(optional_text(end, "address"));
  if (!is_host_name(host)) throw UsageError("a host's name is not valid");
  const std::string device = optional_text(end, "device");
  return device.empty() ? fleet_place(host)
                        : device_place(fleet_place(host), device).at_port(count_in(end, "port"));
}

OtherFinding finding_in(const Json& object) {
  OtherFinding finding{.rule = optional_text(object, "rule"),
                       .kind = optional_text(object, "kind"),
                       .evidence = optional_text(object, "evidence"),
                       .advice = optional_text(object, "advice")};
  for (const Json& end : optional_array(object, "ends")) finding.ends.push_back(place_in(end));
  for (const Json& host : optional_array(object, "hosts")) finding.hosts.push_back(as_text(host, "hosts"));
  return finding;
}

void read_result(const Json& root, ProbeResult& result) {
  for (const Json& each : optional_array(root, "findings")) {
    if (optional_text(each, "severity") != "info") result.findings.push_back(finding_in(each));
  }
  std::map<std::string, Lid> lids;
  for (const Json& each : optional_array(root, "adapters")) {
    const Place place = place_in(each);
    lids[place.text()] = static_cast<Lid>(count_in(each, "lid", UINT16_MAX));
    result.addresses.emplace_back(optional_text(each, "address"), place);
  }
  for (const Json& each : optional_array(root, "paths")) {
    const Lid from = lids[place_in(required_member(each, "from")).text()];
    const Lid to = lids[place_in(required_member(each, "to")).text()];
    const uint64_t sent = count_in(each, "sent");
    if (from != 0 && to != 0 && sent > 0)
      result.paths.push_back({from, to, sent, count_in(each, "lost", sent)});
  }
}

}  // namespace

ProbeResult parse_probe_result(const InputFile& file, Problems& problems) {
  const Json root = parse_json(file);
  ProbeResult result{file.name};
  try {
    if (!root.is_object() || optional_text(root, "probe") != "result")
      throw UsageError("it is no output of rdmaprobe --json");
    if (count_in(root, "version") > probe_result_version) throw UsageError("it is from a newer release");
    read_result(root, result);
    if (!is_flag_set(root, "complete"))
      problems.push_back({fmt::format("the probe in {} was incomplete", file.name)});
  } catch (const UsageError& error) {
    throw UsageError("{}: {}", file.name, error.what());
  }
  return result;
}

}  // namespace rdmakit
