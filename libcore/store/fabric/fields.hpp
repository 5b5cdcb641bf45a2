#pragma once

#include "format/fields.hpp"
#include "model/fabric/sweep.hpp"

// The fields of a port of the fabric. A snapshot's rows are a sweep's, so saved files and reports share them.
namespace rdmakit {

/// Which port it is: guid, name, port and label.
const FieldTable<PortRef>& end_fields();
/// The same of its far end, as the columns and labels peer_*, and as the JSON object "peer".
FieldTable<PortRef> peer_fields();
Field<PortRef> type_field(In uses);
Field<PortRef> lid_field(In uses);
Field<PortRef> link_field();
/// width, speed and gbps. The last is never a label, since a metric gives it.
FieldTable<std::optional<LinkRate>> rate_fields(In uses);

/// A port with its counters.
struct SweepRow {
  PortRef port;
  const PortSample* sample = nullptr;
};
/// The selected ports, in the order of every report.
std::vector<SweepRow> sweep_rows(const Sweep& sweep);

/// Who it is, where it leads, and the state of its link.
FieldTable<SweepRow> sweep_link_fields();
/// tx_bytes and rx_bytes.
FieldTable<SweepRow> sweep_byte_fields();
FieldTable<SweepRow> sweep_counter_fields();
/// What `check` needs to judge a saved link as it would a live one.
FieldTable<SweepRow> sweep_ability_fields();

/// A stored port's subnet and its chip's plane. Most fabrics have neither, and their rows get no null.
void write_belonging(JsonWriter& json, PortRef port);
/// A column and a label, and whatever `more` says.
Field<PortRef> subnet_field(In more = {});
/// The same with the column plane.
FieldTable<PortRef> belonging_fields();

/// The member "subnet_managers": null if they were not asked.
void write_managers(JsonWriter& json, const Sweep& sweep);

/// A counter in base units: bytes for those that count words.
Value in_base_units(const PortSample& sample, PortCounter counter);
Value state_value(const Port& port);
Tone state_tone(const Port& port);
/// An object with a member for each counter that has a value.
void write_counters(JsonWriter& json, const PortSample& sample);

}  // namespace rdmakit
