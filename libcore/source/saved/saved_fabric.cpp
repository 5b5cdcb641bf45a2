#include "source/saved/saved_fabric.hpp"

#include "base/scanner.hpp"
#include "base/text.hpp"

namespace rdmakit {

Fabric parse_saved_fabric(const InputFile& file) {
  if (trim(file.text).empty()) throw UsageError("{} is empty", file.name);
  if (trim(file.text).starts_with('{')) return parse_snapshot(file);
  // Both texts may open with comments or with stderr lines, so the first line that is typical decides.
  LineReader lines(file);
  while (const auto line = lines.next()) {
    Scanner scanner(*line);
    for (const char* start : {"Errors for", "Data Counters for", "GUID", "## Summary"}) {
      if (scanner.skip(start)) return parse_ibqueryerrors_text(file);
    }
    for (const char* start : {"vendid=", "switchguid=", "caguid=", "Switch", "Ca", "Rt"}) {
      if (scanner.skip(start) && (scanner.hex() || scanner.decimal())) return parse_ibnetdiscover_text(file);
    }
    if (scanner.skip("ibqueryerrors: iberror"))
      throw lines.error("ibqueryerrors had failed: {}", excerpt(*line));
  }
  throw UsageError(
      "{}:1: this is not a snapshot from 'ibfabricerr sweep --json', nor the output of ibqueryerrors or "
      "ibnetdiscover",
      file.name);
}

PortNumber checked_port_number(std::optional<uint64_t> number) {
  constexpr uint64_t highest = 254;
  if (!number || *number > highest) throw UsageError("expected a port number from 0 to {}", highest);
  return static_cast<PortNumber>(*number);
}

void add_saved_gap(Fabric& fabric, Gap gap) {
  if (fabric.gaps.size() >= Fabric::most_ports) {
    throw UsageError("there are more failures than the limit of {}", with_commas(Fabric::most_ports));
  }
  fabric.gaps.push_back(std::move(gap));
}

}  // namespace rdmakit
