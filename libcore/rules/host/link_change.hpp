#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "analysis/host/facts.hpp"
#include "check/finding.hpp"
#include "model/delta.hpp"

namespace rdmakit {

/// The counters of one physical Ethernet port since the last check, and the findings that rest on them.
class LinkChange {
 public:
  LinkChange(const HostFacts& facts, const LinkInterval& of)
      : interval(of),
        link(*of.link),
        port(*of.owner.port),
        seconds(facts.seconds_since(*of.then)),
        delta(of.before, link.totals),
        facts_(facts),
        place_(facts.place(of.owner)) {}

  const LinkInterval& interval;
  const EthernetLink& link;
  const HostPort& port;
  const std::optional<double> seconds;
  const Delta<EthernetKey> delta;

  /// Nothing unless both checks read the counter.
  std::optional<uint64_t> rise_of(const EthernetKey& key) const;
  /// Those of the counters that rose.
  Measurements rises_of(std::initializer_list<EthernetKey> keys) const;
  /// The first rise or reading ranks it.
  Finding finding(const Rule& rule, Severity severity, const Measurements& rises,
                  std::vector<Reading> readings = {}) const;

 private:
  const HostFacts& facts_;
  Place place_;
};

// For those findings.

std::string netdev_of(const Finding& finding);
/// "the last 60 s".
std::string link_period(const Finding& finding);
/// "On eth2, crc_errors +12 in the last 60 s."
std::string link_rises(const Finding& finding);

}  // namespace rdmakit
