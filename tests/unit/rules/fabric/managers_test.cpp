#include "analysis/counters/totals.hpp"
#include "unit/rules/fabric/scene.hpp"

namespace rdmakit::testing {
namespace {

/// An aged fabric whose ports all follow a master on the first host.
struct Managed {
  Managed() {
    fabric.age(300, false);
    builder = SweepBuilder(fabric.sweep());
    for (const PortRef port : builder.topology().ports())
      builder.edit(port).master_lid = fabric.adapter(0)->lid;
    set({on(0, ManagerState::master)});
  }
  SubnetManager on(unsigned host, std::optional<ManagerState> state) const {
    const PortRef port = fabric.adapter(host);
    return {port.node()->guid, 1, port.node()->name, port->lid, state};
  }
  void set(SubnetManagers managers) { builder.sweep().managers = std::move(managers); }
  Port& adapter(unsigned host) {
    return builder.edit(builder.topology().find_port(fabric.adapter(host).node()->guid, 1));
  }
  std::vector<std::string> verdicts(const Sweep* baseline = nullptr) const {
    std::vector<std::string> found;
    for (const Finding& each : findings_of({builder.sweep(), baseline})) {
      if (each.severity > Severity::info)
        found.push_back(
            fmt::format("{} {} {}", to_string(each.severity), each.rule->name, each.member_count()));
    }
    return found;
  }

  AgedFabric fabric;
  SweepBuilder builder;
};
using ManagerVerdicts = std::vector<std::string>;

}  // namespace

TEST_CASE_METHOD(Managed, "ports that follow another master are one finding") {
  CHECK(verdicts().empty());
  adapter(3).master_lid = adapter(4).master_lid = 999;
  CHECK(verdicts() == ManagerVerdicts{"warning other_master 2"});
  builder.sweep().cabling_is_cached = true;
  CHECK(verdicts().empty());
}

TEST_CASE_METHOD(Managed, "a port in Init follows nobody yet, and joins only a fault of the manager") {
  adapter(3).master_lid = 999;
  adapter(3).state = PortState::init;
  CHECK(verdicts() == ManagerVerdicts{"warning link_not_active 0"});
  set({on(1, ManagerState::inactive)});
  CHECK(verdicts() == ManagerVerdicts{"critical no_manager 1"});
  set({on(1, ManagerState::standby)});
  CHECK(verdicts() == ManagerVerdicts{"warning no_manager 1"});
  set({on(0, ManagerState::master), on(1, std::nullopt)});
  CHECK(verdicts() == ManagerVerdicts{"warning silent_manager 0", "warning link_not_active 0"});
}

TEST_CASE_METHOD(Managed, "a failover is one finding, even after a run that saw no master") {
  FabricState state = advance_state({}, builder.sweep());
  CHECK(verdicts(&state.last).empty());
  set({});
  state = advance_state(state, builder.sweep());
  set({on(1, ManagerState::master), on(0, std::nullopt)});
  const Findings findings = findings_of({builder.sweep(), &state.last});
  REQUIRE(verdicts(&state.last).size() == 1);
  CHECK(findings[0].rule->name == "manager_failover");
  CHECK(findings[0].member_count() > 40);
}

namespace {

SubnetManager manager_on(PortRef port, std::optional<ManagerState> state) {
  return {port.node()->guid, 1, port.node()->name, port->lid, state};
}

}  // namespace

TEST_CASE("fabric rules: managers") {
  check_family<Scene>(
      managers_family,
      {
          {"no_manager", Severity::critical, [](Scene& s) { s.sweep().managers = SubnetManagers(); },
           [](Scene& s) { s.sweep().managers = {{manager_on(s.host, ManagerState::master)}}; }},
          {"silent_manager", Severity::warning,
           [](Scene& s) { s.sweep().managers = {{manager_on(s.host, std::nullopt)}}; },
           [](Scene& s) { s.sweep().managers = {{manager_on(s.host, ManagerState::discovering)}}; }},
          {"silent_manager", Severity::critical,
           [](Scene& s) {
             s.baseline.value().managers = s.sweep().managers = {{manager_on(s.host, std::nullopt)}};
           },
           [](Scene& s) { s.sweep().managers = {{manager_on(s.host, ManagerState::standby)}}; }},
          {"two_masters", Severity::critical,
           [](Scene& s) {
             s.sweep().managers = {manager_on(s.host, ManagerState::master),
                                   manager_on(s.other, ManagerState::master)};
           },
           [](Scene& s) {
             s.sweep().managers = {manager_on(s.host, ManagerState::master),
                                   manager_on(s.other, ManagerState::standby)};
           }},
          {"other_master", Severity::warning,
           [](Scene& s) {
             s.sweep().managers = {{manager_on(s.host, ManagerState::master)}};
             s.edit(s.other).master_lid = 999;
           },
           [](Scene& s) {
             s.sweep().managers = {{manager_on(s.host, ManagerState::master)}};
             s.edit(s.other).master_lid = s.host->lid;
           }},
          {"manager_failover", Severity::warning,
           [](Scene& s) {
             s.baseline.value().managers = {{manager_on(s.other, ManagerState::master)}};
             s.sweep().managers = {{manager_on(s.host, ManagerState::master)}};
           },
           [](Scene& s) {
             s.baseline.value().managers = s.sweep().managers = {{manager_on(s.host, ManagerState::master)}};
           }},
      });
}

}  // namespace rdmakit::testing
