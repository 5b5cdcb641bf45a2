#pragma once

#include <vector>

#include "model/fabric/topology.hpp"

namespace rdmakit {

/// A set of ports of one topology.
class Selection {
 public:
  /// False for no port.
  bool contains(PortRef port) const {
    return port && index_of(port.id()) < has_.size() && has_[index_of(port.id())];
  }
  /// Either end of it.
  bool contains_cable(PortRef end) const { return end && (contains(end) || contains(end.peer())); }
  bool contains_any(const std::vector<PortRef>& ports) const;
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  /// These do nothing for no port.
  void insert(PortRef port) { set(port, true); }
  void insert_cable(PortRef end) {
    insert(end);
    if (end) insert(end.peer());
  }
  void erase(PortRef port) { set(port, false); }

 private:
  void set(PortRef port, bool member);

  std::vector<bool> has_;
  size_t size_ = 0;
};

}  // namespace rdmakit
