#include "unit/rules/fabric/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("fabric rules: unread nodes") {
  check_family<Scene>(
      unread_nodes_family,
      {
          {"unread_node", Severity::warning, [](Scene& s) { s.fail(GapKind::counter_query, "PortCounters"); },
           [](Scene& s) { s.fail(GapKind::counter_query, "PortCountersExtended", true); }},
          {"stale_topology", Severity::warning, [](Scene& s) { s.fail(GapKind::stale_lid, "NodeInfo"); },
           [](Scene& s) { s.fail(GapKind::counter_query, "PortCounters"); }},
      });
}

}  // namespace rdmakit::testing
