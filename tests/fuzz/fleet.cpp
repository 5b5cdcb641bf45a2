// All that `rdmastat compare` reads, through to its findings, and lldpctl's output.
#include <cstdint>
#include <string>

#include "report/fleet/compare_report.hpp"
#include "source/fleet/fleet_reader.hpp"
#include "source/fleet/lldp.hpp"
#include "source/input/cable_plan_csv.hpp"

using namespace rdmakit;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string text(reinterpret_cast<const char*>(data), size);
  // A plan may follow the snapshots, after a form feed.
  const size_t end = std::min(text.find('\f'), text.size());
  try {
    if (text.starts_with(R"({"lldp")")) parse_lldp_neighbours({"lldp", text});
    CablePlan plan;
    if (end < text.size()) read_cable_plan({"plan", text.substr(end + 1)}, plan, [](const std::string&) {});
    FleetReader reader;
    reader.read({"hosts", text.substr(0, end)});
    const Fleet fleet = std::move(reader).finish({"elm1"});
    const FleetVerdict verdict(fleet, plan.files.empty() ? nullptr : &plan);
    Sink sink;
    write_json(sink, compare_report(verdict, true));
    odd_hosts_report(verdict);
    compare_report(verdict, false).slurm(sink);
  } catch (const UsageError&) {
    // Refusing is fine.
  }
  return 0;
}
