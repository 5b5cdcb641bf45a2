#pragma once

#include "model/fabric/sweep_builder.hpp"
#include "store/fabric/json_object.hpp"

namespace rdmakit {

/// Bounds the memory that a file's names, labels and reasons can claim, since its size does not.
class TextBudget {
 public:
  /// Throws UsageError when the texts together pass the limit.
  std::string keep(std::string_view text);

 private:
  size_t used_ = 0;
};

/// Reads back what the tables of fields/fabric.hpp write. Members that a later release adds are passed over.
PortRef read_port_row(SweepBuilder& builder, const JsonObject& row, TextBudget& budget);
/// The member `name` as write_counters() writes it.
PortSample read_counters(const JsonObject& object, std::string_view name);
/// What write_managers() wrote.
std::optional<SubnetManagers> read_subnet_managers(const JsonObject& head);

}  // namespace rdmakit
