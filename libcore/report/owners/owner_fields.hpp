#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/owners/owner.hpp"
#include "report/report.hpp"

/// How every report of rdmans speaks of owners and their resources.
namespace rdmakit {

/// What one owner or process has of one device. Each part may be missing.
struct UseRow {
  const Owner* owner = nullptr;
  const std::string* device = nullptr;
  const Resources* resources = nullptr;
  const OwnedDevice* part = nullptr;  ///< In a row of an owner.
  const Holding* holding = nullptr;   ///< In a row of a process.
  const ProcessDetails* details = nullptr;
};

/// The owner in one column for people, and in its parts for programs.
FieldTable<UseRow> owner_columns();
Field<UseRow> device_column();
/// QPs in all and by state, CQs, MRs and so on.
FieldTable<UseRow> resource_columns(In states);

/// JSON members.
void write_owner_identity(JsonWriter& json, const Owner* owner);
void write_resources(JsonWriter& json, const Resources* resources);

Labels owner_labels(const Owner* owner);

struct LabelledResources {
  Labels labels;
  const Resources* resources = nullptr;
};
void write_resource_metrics(MetricWriter& metrics, const std::string& prefix,
                            const std::vector<LabelledResources>& rows);

/// A report that has the host, time and problems, and a note where resources could not be counted.
Report ownership_report(const Ownership& ownership);

}  // namespace rdmakit
