#pragma once

#include "analysis/fabric/evidence.hpp"
#include "report/report.hpp"

namespace rdmakit {

/// The sweep's gaps as problems, with its host and time.
void describe_source(Report& report, const Sweep& sweep);
/// The same for its sweep, with the bad rows of its plan.
void describe_check(Report& report, const FabricEvidence& evidence);

/// guid, port and any subnet: the labels that every series of a port has.
Labels port_key_labels(PortRef port);
/// Says why `count` ports or nodes have no physical readings, unless a problem does.
void note_missing_readings(Report& report, const Sweep& sweep, size_t count, std::string_view noun);
/// For tables, in the place of the name: it tells apart the switches that have none of their own.
Field<NodeRef> node_text_field();
Value bytes_per_second_value(const std::optional<LinkRate>& rate);

}  // namespace rdmakit
