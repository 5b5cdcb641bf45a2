#pragma once

#include "analysis/fabric/facts.hpp"
#include "model/problem.hpp"

namespace rdmakit {

/// What a check of a fabric has judged, and against what.
class Coverage {
 public:
  explicit Coverage(const Facts& facts);

  uint64_t cables = 0;
  uint64_t ports = 0;  ///< With error counters.
  std::optional<double> seconds;
  std::optional<uint64_t> pairs;
  std::optional<uint64_t> adaptive_switches;     ///< Of those whose routes were followed, if any has said.
  std::optional<uint64_t> partitioned_adapters;  ///< Nothing unless partitions were found.
  std::vector<std::string> subnets;              ///< Empty unless there are several.

  std::optional<uint64_t> physical_ports() const;
  /// "plan", "saved", "baseline" or "itself".
  std::string_view compared_with() const;
  /// For the closing line.
  std::string sentences(bool verbose) const;

 private:
  void count_physical_layer();
  std::string counters_sentences() const;
  std::string comparison_sentence() const;
  std::string physical_sentence() const;
  std::string subnets_sentence() const;
  std::string routing_sentence() const;

  const FabricEvidence& evidence_;
  // Of the selected ports that have a cable.
  uint64_t linked_ = 0;
  uint64_t with_rates_ = 0;
  uint64_t with_module_ = 0;
  uint64_t with_either_ = 0;
};

/// Why a check without findings would still be no all-clear: it had nothing to judge, or could not tell
/// whether the hosts have what is expected of them.
Problems find_unjudged(const Facts& facts);

}  // namespace rdmakit
