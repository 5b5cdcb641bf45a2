#pragma once

#include <vector>

#include "rdmaprobe/leader/crew.hpp"

namespace rdmakit::probe {

/// Where each adapter of a run is to be found.
struct Roster {
  struct Entry {
    uint32_t rank = 0;
    LocalAdapter local = 0;
    RdmaAddress address;
  };

  /// Fills in the run's ranks, adapters and rails.
  Roster(const Crew& crew, ProbeRun& run);

  std::vector<Entry> entries;  ///< By adapter.
};

/// Each once, since a rank may tell the same after each step.
void add_problems(const Crew& crew, uint32_t rank, const std::vector<std::string>& texts, ProbeRun& run);

}  // namespace rdmakit::probe
