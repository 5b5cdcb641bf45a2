#pragma once

#include "report/host/port_fields.hpp"

/// The Ethernet side of the ports, in each format of `rdmastat show`.
namespace rdmakit {

/// They appear on request.
FieldTable<HostPort> port_ethernet_columns();
/// The member "ethernet", for a port that has that side.
void write_ethernet_member(JsonWriter& json, const HostPort& port);

/// A row for each physical port whose driver tells of pauses or errors. It writes nothing if there is none.
void write_ethernet_table(Page& page, const HostSnapshot& host);

/// With `statistics`, the drivers' own counters follow the normalised ones.
void write_ethernet_metrics(MetricWriter& metrics, const HostSnapshot& host, bool statistics);

}  // namespace rdmakit
