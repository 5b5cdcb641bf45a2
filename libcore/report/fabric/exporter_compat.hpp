#pragma once

#include "format/metric_writer.hpp"
#include "model/fabric/sweep.hpp"

namespace rdmakit {

constexpr std::string_view exporter_metric_prefix = "infiniband";

/// A sweep under infiniband-exporter's names, labels and units. `sweep_time` is absent for a saved file.
void write_exporter_metrics(MetricWriter& metrics, const Sweep& sweep, std::optional<Seconds> sweep_time);

}  // namespace rdmakit
