#pragma once

#include "rdmastat/check_history.hpp"
#include "rdmastat/read_options.hpp"
#include "report/findings.hpp"
#include "rules/host/check.hpp"

namespace rdmakit::rdmastat {

struct CheckSettings {
  ReadOptions reading;
  HostExpectations expected;
  std::string state_path;
  std::string acknowledged_path;
};

/// All but --state.
Options check_options(CheckSettings& settings);

/// A timer keeps the state. A gate shares it, and a job waits meanwhile. A snapshot only looks at it.
enum class Caller { timer, gate, snapshot };

/// One reading of the host and its findings, for check, gate and snapshot.
class HostCheck {
 public:
  /// `history` may be null.
  HostCheck(const CheckSettings& settings, CheckHistory* history, Caller caller, const Output& output);

  const HostSnapshot& host() const { return host_; }
  const Findings& findings() const { return findings_; }
  bool has_devices() const { return !host_.devices.empty(); }
  /// It refers to this object.
  Report report(const std::string& metric_prefix,
                const FieldTable<const FindingRow*>& more_fields = {}) const;
  static std::vector<ColumnSpec> columns();

 private:
  HostSnapshot host_;
  Findings findings_;
  FindingsContext context_;
};

}  // namespace rdmakit::rdmastat
