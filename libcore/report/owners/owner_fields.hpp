#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/owners/owner.hpp"
#include "report/report.hpp"

/// How every report of rdmans speaks of owners and their resources.
namespace rdmakit {

/// The owner in one column for people, and in its parts for programs.
FieldTable<Owner> owner_fields();
ColumnSpec device_spec();
/// QPs in all and by state, CQs, MRs and so on. `states` is where the QPs by state are a column.
FieldTable<Resources> resource_fields(In states);

/// The resources of a holding or an owned device, as fields of it. They are absent if they were not counted.
template <class Row>
FieldTable<Row> resource_fields_of(In states) {
  return fields_of_optional_part<Row>(
      resource_fields(states), [](const Row& row) { return row.resources ? &*row.resources : nullptr; });
}

struct LabelledResources {
  Labels labels;
  Resources resources;
};
void write_resource_metrics(MetricWriter& metrics, const std::string& prefix,
                            const std::vector<LabelledResources>& rows);

/// A report that has the host, time and problems, and a note where resources could not be counted.
Report ownership_report(const Ownership& ownership);

}  // namespace rdmakit
