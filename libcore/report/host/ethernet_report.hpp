#pragma once

#include "report/host/port_fields.hpp"

/// The Ethernet side of the ports, in each format of `rdmastat show`.
namespace rdmakit {

/// The JSON member "ethernet", and columns on request.
FieldTable<HostPort> port_ethernet_fields();

/// A row for each physical port whose driver tells of pauses or errors. It writes nothing if there is none.
void write_ethernet_table(Page& page, const HostSnapshot& host);

/// With `statistics`, the drivers' own counters follow the normalised ones.
void write_ethernet_metrics(MetricWriter& metrics, const HostSnapshot& host, bool statistics);

}  // namespace rdmakit
