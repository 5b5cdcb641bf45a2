#include "rules/fabric/cable_remarks.hpp"

#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "model/fabric/physical.hpp"
#include "rules/fabric/sentences.hpp"

namespace rdmakit {
namespace {

/// Counted from 1.
std::optional<int64_t> lane_with_most_errors(const std::vector<uint64_t>& lanes) {
  constexpr double nearly_all = 0.9;
  if (lanes.size() < 2) return std::nullopt;
  const auto worst = std::ranges::max_element(lanes);
  const double all = std::accumulate(lanes.begin(), lanes.end(), 0.0, [](double sum, uint64_t count) {
    return sum + static_cast<double>(count);
  });
  return static_cast<double>(*worst) > nearly_all * all ? std::optional(worst - lanes.begin() + 1)
                                                        : std::nullopt;
}

std::string serials_sentence(const Places& ends, const Measurements& serials, CableFault fault) {
  const std::string first = serials[0].value.text();
  if (ends.size() == 1)
    return fmt::format("{} serial number is {}.", fault == CableFault::in_module ? "Its" : "The module's",
                       first);
  if (serials.size() == 1)
    return fmt::format("The serial number at {} is {}.", side_text(ends, serials[0].at), first);
  if (serials[0].value == serials[1].value) return fmt::format("The cable's serial number is {}.", first);
  return fmt::format("The serial numbers are {} at {} and {} at {}.", first, side_text(ends, serials[0].at),
                     serials[1].value.text(), side_text(ends, serials[1].at));
}

}  // namespace

void add_cable_remarks(Finding& finding, const Facts& facts, CableFault fault) {
  if (!facts.sweep.physical) return;
  Remarks& remarks = finding.remarks;
  std::vector<std::string> symptoms;
  Measurements serials;
  for (const Place& end : finding.ends) {
    const PortReadings& readings = readings_of(facts.sweep, facts.present(facts.port_at(end)));
    const auto lane = fault == CableFault::errors && readings.errors
                          ? lane_with_most_errors(readings.errors->by_lane)
                          : std::nullopt;
    if (lane) {
      remarks.measurements.push_back({end, "worst_lane", lane});
      symptoms.push_back(
          fmt::format("Nearly all raw errors at {} are on lane {}.", side_text(finding.ends, end), *lane));
    }
    if (fault == CableFault::went_down && readings.last_down && readings.last_down->is_known()) {
      remarks.measurements.push_back({end, "link_down_reason", readings.last_down->text()});
      symptoms.push_back(fmt::format("As the reason for its last link-down, {} gives: {}.",
                                     side_text(finding.ends, end), readings.last_down->text()));
    }
    if (readings.module && !readings.module->serial.empty())
      remarks.measurements.push_back(
          serials.emplace_back(Measurement{end, "serial", readings.module->serial}));
  }
  if (!symptoms.empty()) remarks.sentences.push_back(join(symptoms, " "));
  if (!serials.empty()) remarks.sentences.push_back(serials_sentence(finding.ends, serials, fault));
}

}  // namespace rdmakit
