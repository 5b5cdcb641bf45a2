#pragma once

#include "model/fabric/sweep_builder.hpp"
#include "store/fabric/json_value.hpp"

namespace rdmakit {

/// Reads back what the tables of fields.hpp write. Members that a later release adds are passed over.
PortRef read_port_row(SweepBuilder& builder, const JsonValue& row);
/// The member `name` as write_counters() writes it.
PortSample read_counters(const JsonValue& object, std::string_view name);
/// What write_managers() wrote.
std::optional<SubnetManagers> read_subnet_managers(const JsonValue& head);

}  // namespace rdmakit
