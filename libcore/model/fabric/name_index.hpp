#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "model/fabric/topology.hpp"
#include "model/place.hpp"

namespace rdmakit {

/// Finds ports by what people call them: NAME, NAME/PORT, NAME/LABEL, a node's or a port's GUID, or lid:N.
class NameIndex {
 public:
  explicit NameIndex(const Topology& topology);
  std::vector<PortRef> ports_called(std::string_view entry) const;
  /// The same, where the name and the port may also hold * and ?.
  std::vector<PortRef> ports_matching(std::string_view entry) const;

 private:
  std::vector<PortRef> ports_of(std::string_view name) const;
  std::vector<PortRef> ports_of_pattern(std::string_view pattern) const;
  void index_numbers() const;

  const Topology* topology_;
  std::unordered_multimap<std::string, NodeRef> by_alias_;
  /// These are filled when they are first needed.
  mutable std::unordered_map<Guid, std::vector<PortRef>> by_guid_;
  mutable std::unordered_map<Lid, std::vector<PortRef>> by_base_lid_;
};

/// The N of lid:N.
std::optional<Lid> lid_named_by(std::string_view entry);
bool is_called(const Port& port, std::string_view number_or_label);

}  // namespace rdmakit
