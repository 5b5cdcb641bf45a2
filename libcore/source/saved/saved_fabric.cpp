#include "source/saved/saved_fabric.hpp"

#include "base/scanner.hpp"
#include "base/text.hpp"
#include "store/fabric/snapshot.hpp"

namespace rdmakit {

Sweep parse_saved_fabric(const InputFile& file, const Warn& /*warn*/) {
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

}  // namespace rdmakit
