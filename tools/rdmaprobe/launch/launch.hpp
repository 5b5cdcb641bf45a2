#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "net/endpoint.hpp"

namespace rdmakit::probe {

constexpr uint16_t usual_port = 18521;

/// Empty for one that is not set.
using Variables = std::function<std::string(const char* name)>;

struct LaunchOptions {
  std::optional<net::Endpoint> leader;
  std::optional<uint32_t> rank;
  std::optional<uint32_t> ranks;
  std::string name;
};

/// This process's place in its run.
struct Launch {
  uint32_t rank = 0;
  uint32_t ranks = 1;
  std::string name;
  /// Where rank 0 may be, to be tried in turn. They all have one port.
  std::vector<net::Endpoint> leader;
  std::vector<std::string> host_of_rank;  ///< If the launcher tells.
};

/// From the options, and otherwise from what Open MPI, PMI, Slurm or Kubernetes has set. Throws UsageError.
Launch find_launch(const LaunchOptions& options, const Variables& variable, const std::string& host_name);

}  // namespace rdmakit::probe
