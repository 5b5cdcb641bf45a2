#include "model/fabric/selection.hpp"

#include <algorithm>

namespace rdmakit {

bool Selection::contains_any(const std::vector<PortRef>& ports) const {
  return std::any_of(ports.begin(), ports.end(), [this](PortRef port) { return contains(port); });
}

void Selection::set(PortRef port, bool member) {
  if (!port || contains(port) == member) return;
  const size_t index = index_of(port.id());
  if (index >= has_.size()) has_.resize(index + 1);
  has_[index] = member;
  member ? ++size_ : --size_;
}

}  // namespace rdmakit
