#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "model/fabric/name_index.hpp"
#include "model/fabric/places.hpp"
#include "model/triage/incident.hpp"

namespace rdmakit {

/// Turns the addresses, ranks, LIDs and GIDs in logs into hosts and adapters. It refers to the incident.
class HostDirectory {
 public:
  explicit HostDirectory(const Incident& incident);

  /// Gives a clue its speaker's host, and the names of its peer. A `peer` that is no host stays an address,
  /// or is emptied if it was blanked out.
  void resolve(Clue& clue) const;
  bool is_host(const std::string& name) const { return hosts_.contains(name); }
  /// The cable of a host's adapter, as far as that is known. Without a device, it is the host.
  Places ends_of(const std::string& host, const std::string& device = {}, const std::string& port = {}) const;
  /// The port with that LID, or with a number that port of its switch.
  std::optional<Place> place_at_lid(const std::string& lid, const std::string& port = {}) const;

 private:
  struct Adapter {
    std::string host;  ///< Empty if several have the address.
    std::string device;
  };

  /// As the job's list of nodes spells it. Empty if it is no host's name.
  std::string host_named(std::string_view name) const;
  std::string speaker_of(const Clue& clue) const;
  void add_address(const std::string& address, const Adapter& adapter);
  std::optional<Adapter> adapter_at(const std::string& address) const;
  std::optional<Adapter> on_fabric(const std::string& name, const Clue& seen_by) const;

  const Incident& incident_;
  std::map<std::string, std::string> spellings_;  ///< By the name in lower case.
  std::set<std::string> hosts_;
  std::map<std::string, Adapter> addresses_;
  std::map<std::pair<std::string, std::string>, std::string> devices_;  ///< By host and PCI address.
  std::optional<NameIndex> fabric_;
  FabricPlaces places_;
};

}  // namespace rdmakit
