#include "store/history/physical_cells.hpp"

#include <cmath>

// The order of cells here is the file format. Add to the end, and move nothing.
namespace rdmakit {
namespace {

constexpr size_t most_fans = 16;

/// Lists a part that may be absent. It takes its cells either way, so that each member keeps its column.
template <class Cells, class Part, class List>
void list_optional(Cells& cells, std::optional<Part>& maybe, const List& list) {
  bool is_present = maybe.has_value();
  Part part = maybe.value_or(Part());
  cells(is_present);
  list(part);
  maybe = is_present ? std::optional(std::move(part)) : std::nullopt;
}

/// Whole hundredths change in fewer bits than a double does.
template <class Cells>
void list_real(Cells& cells, double& real) {
  auto hundredths = static_cast<uint64_t>(std::llround(real * 100));
  cells(hundredths);
  real = static_cast<double>(static_cast<int32_t>(hundredths)) / 100;
}

template <class Cells>
void list_real(Cells& cells, std::optional<double>& maybe) {
  list_optional(cells, maybe, [&](double& real) { list_real(cells, real); });
}

template <class Cells, class Value, class List>
void list_lanes(Cells& cells, std::vector<Value>& lanes, const List& list) {
  auto count = static_cast<uint8_t>(lanes.size());
  cells(count);
  lanes.resize(most_lanes);
  for (Value& lane : lanes) list(lane);
  lanes.resize(std::min<size_t>(count, most_lanes));
}

template <class Cells>
void list_module(Cells& cells, Module& module) {
  cells(module.vendor, module.part_number, module.serial, module.is_optical);
  for (auto* real : {&module.length_m, &module.celsius, &module.highest_celsius}) list_real(cells, *real);
  for (Light* light : {&module.received, &module.sent}) {
    list_lanes(cells, light->dbm, [&](double& dbm) { list_real(cells, dbm); });
    list_optional(cells, light->limits, [&](AlarmLimits& limits) {
      list_real(cells, limits.low);
      list_real(cells, limits.high);
    });
  }
}

template <class Cells>
void list_readings(Cells& cells, PortReadings& port, NodeReadings& node) {
  list_optional(cells, port.fec, [&](FecMode& fec) { cells(fec.code); });
  list_optional(cells, port.last_down, [&](LinkDownCause& cause) { cells(cause.local, cause.remote); });
  list_optional(cells, port.errors, [&](BitErrors& errors) {
    cells(errors.milliseconds, errors.effective_errors, errors.symbol_errors);
    list_lanes(cells, errors.by_lane, [&](uint64_t& count) { cells(count); });
    for (auto* stated : {&errors.raw, &errors.effective, &errors.symbol})
      list_optional(cells, *stated, [&](BitErrorRate& rate) { cells(rate.coefficient, rate.magnitude); });
  });
  list_optional(cells, port.module, [&](Module& module) { list_module(cells, module); });

  list_optional(cells, node.firmware, [&](FirmwareVersion& version) {
    cells(version.major_number, version.minor_number, version.sub_minor_number);
  });
  cells(node.psid, node.serial, node.part_number);
  list_real(cells, node.celsius);
  list_real(cells, node.highest_celsius);
  for (uint8_t fan = 0; fan < most_fans; ++fan) {
    auto rpm = node.fan_rpm.contains(fan) ? std::optional(node.fan_rpm[fan]) : std::nullopt;
    cells(rpm);
    if (rpm) node.fan_rpm[fan] = *rpm;
  }
}

}  // namespace

void write_readings(CellWriter cells, const PortReadings& port, const NodeReadings& node) {
  PortReadings of_port = port;
  NodeReadings of_node = node;
  list_readings(cells, of_port, of_node);
}

void read_readings(CellReader cells, PortReadings& port, NodeReadings& node) {
  list_readings(cells, port, node);
}

}  // namespace rdmakit
