#pragma once

#include <optional>
#include <vector>

#include "analysis/counters/link_downs.hpp"
#include "model/delta.hpp"
#include "model/fabric/port_sample.hpp"

namespace rdmakit {

/// One counter of one port that has something to answer for.
struct CounterRise {
  PortRef port;
  PortCounter counter;
  Change change;
  std::optional<double> seconds;
  uint64_t during_read = 0;  ///< How much of a total came while it was being read.

  const CounterInfo& info() const { return describe(counter).info; }
};

/// A link on which some counter rose.
struct LinkRises {
  Link link;
  std::vector<CounterRise> rises;
  LinkDowns downs;
};

uint64_t rise_during_read(const Sweep& sweep, PortRef port, PortCounter counter);

/// For the selected ports, in the order of the links. Suppressed counters are left out.
std::vector<LinkRises> find_rises(const Facts& facts);

/// The bits among which the port's errors were counted, as far as that is known.
std::optional<double> bits_behind(const Facts& facts, const CounterRise& rise);
/// A total is no older than its node's uptime. It may be younger, so this gives a rate that is at most the
/// true one.
std::optional<double> seconds_since_boot(const CounterRise& rise);

}  // namespace rdmakit
