#include "unit/mad/star.hpp"
#include "unit/support/findings.hpp"

namespace rdmakit::testing {
namespace {

constexpr uint16_t sm_info_id = 0x20;
constexpr uint16_t table_id = 0x19;

std::span<uint8_t> reply_data(ScriptedFabric::Exchange& exchange) {
  return std::span(exchange.replies.at(0).second.bytes).subspan(64);
}

}  // namespace

TEST_CASE_METHOD(Star, "a manager inside a switch is asked once, by a Get with an empty payload") {
  hub.ports[0].port_info_bytes[23] = 0x02;
  script = [&](Exchange& exchange) {
    if (exchange.is_counter_query() || exchange.attribute() != sm_info_id) return;
    CHECK(exchange.request[3] == 1);
    CHECK(std::count(exchange.request.begin() + 64, exchange.request.begin() + 128, 0) == 64);
    reply_data(exchange)[6] = static_cast<uint8_t>(hub.guid >> 8);
    reply_data(exchange)[20] = 0x53;
  };
  const Sweep sweep = connect().read({.managers = true});
  CHECK(sweep.managers == SubnetManagers{{hub.guid, 0, "hub", hub.ports[0].lid, ManagerState::master, 5}});
  CHECK(std::count_if(log.begin(), log.end(),
                      [](const Exchange& each) { return each.attribute() == sm_info_id; }) == 1);
  CHECK_FALSE(connect().read({}).managers);
}

TEST_CASE_METHOD(Star, "a master whose port could not be read is found by the LID that others follow") {
  hub.ports[0].port_info_bytes[19] = static_cast<uint8_t>(b.ports[1].lid);
  script = [&](Exchange& exchange) {
    if (exchange.node != &b || exchange.is_counter_query()) return;
    if (exchange.attribute() != sm_info_id) return exchange.time_out();
    reply_data(exchange)[7] = 0x77;
    reply_data(exchange)[20] = 0x03;
  };
  const Sweep sweep = connect().read({.managers = true});
  CHECK(sweep.managers == SubnetManagers{{0x77, {}, "", b.ports[1].lid, ManagerState::master, 0}});
  for (const Finding& finding : findings_of({sweep}))
    CHECK(finding.rule->kind != FindingKind::subnet_manager);
}

TEST_CASE_METHOD(Star, "a table that cannot be read is a problem of the sweep, and no hole") {
  script = [&](Exchange& exchange) {
    if (exchange.is_counter_query()) return;
    if (exchange.attribute() == 0x12) reply_data(exchange)[7] = 63;
    if (exchange.attribute() == table_id) exchange.time_out();
  };
  const Sweep sweep = connect().read({.all_routes = true});
  CHECK(problems_in(sweep) == "LinearForwardingTable failed on hub: no answer\n");
  for (const Finding& finding : findings_of({.sweep = sweep, .all_routes = true}))
    CHECK(finding.rule->kind != FindingKind::routing);
}

}  // namespace rdmakit::testing
