#include "model/owners/resources.hpp"

#include <algorithm>
#include <numeric>

#include "base/capped_sum.hpp"

namespace rdmakit {

uint64_t Resources::qps() const {
  return std::accumulate(qps_by_state.begin(), qps_by_state.end(), uint64_t{0});
}

void Resources::add(const RdmaObject& object) {
  const bool is_users = object.kernel_module.empty();
  has_user_objects = has_user_objects || is_users;
  switch (object.kind) {
    case ObjectKind::context:
      ++contexts;
      break;
    case ObjectKind::pd:
      ++pds;
      break;
    case ObjectKind::cq:
      ++cqs;
      break;
    case ObjectKind::mr:
      ++mrs;
      has_unsized_mrs = has_unsized_mrs || (is_users && object.bytes == 0);
      // A region that is paged in on demand may span the whole address space, and pins none of it.
      if (object.bytes != all_ones(64)) registered_bytes = capped_sum(registered_bytes, object.bytes);
      break;
    case ObjectKind::qp:
      ++qps_by_state[std::min<size_t>(object.qp_state, qps_by_state.size() - 1)];
      break;
  }
}

void Resources::add(const Resources& other) {
  for (size_t state = 0; state < qps_by_state.size(); ++state)
    qps_by_state[state] += other.qps_by_state[state];
  cqs += other.cqs;
  mrs += other.mrs;
  pds += other.pds;
  contexts += other.contexts;
  registered_bytes = capped_sum(registered_bytes, other.registered_bytes);
  has_user_objects = has_user_objects || other.has_user_objects;
  has_unsized_mrs = has_unsized_mrs || other.has_unsized_mrs;
}

std::string_view to_string(NetnsMode mode) {
  return mode == NetnsMode::shared ? "shared" : "exclusive";
}

}  // namespace rdmakit
