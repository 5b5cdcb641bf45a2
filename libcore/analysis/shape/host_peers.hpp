#pragma once

#include "analysis/fabric/facts.hpp"

namespace rdmakit {

/// A host with fewer links than the hosts that are like it.
struct ShortHost {
  std::string name;
  std::vector<PortRef> rails;
  size_t usual = 0;  ///< How many links its peers have.
  size_t peers = 0;
  size_t alike = 0;                  ///< The hosts of its kind that have as few, itself included.
  std::vector<std::string> lacking;  ///< The adapters' names, if it names its own as its peers do.
  bool has_peer_beside_it = false;   ///< On one of its switches.
  /// Where its peers have the missing link, there is an adapter whose host is not known.
  bool may_be_unnamed = false;

  bool has_most_of_them() const { return 2 * rails.size() > usual; }
};

/// Hosts are alike if they have the same model of adapter, and the same name but for its digits. That leaves
/// out storage and service hosts. One whose name is like no other's is compared only if it lacks a few links
/// of many.
std::vector<ShortHost> find_short_hosts(const Facts& facts);

}  // namespace rdmakit
