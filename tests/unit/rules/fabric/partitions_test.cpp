#include "model/fabric/paths.hpp"
#include "unit/rules/fabric/scene.hpp"

namespace rdmakit::testing {
namespace {

constexpr PKey tenant = 0x10;

/// Every adapter is a full member of the tenant's partition, but for that of the scene's host.
void set_partitions(Scene& s, const PartitionTable& of_host) {
  for (const Endpoint& adapter : all_adapters(s.builder().topology()))
    s.sweep().partitions[adapter.port.id()] = {{default_partition, tenant | full_member_bit}};
  s.sweep().partitions[s.swept(s.host).id()] = of_host;
}

void set_switch_port(Scene& s, bool is_enforced) {
  set_partitions(s, {{default_partition, tenant | full_member_bit}});
  s.sweep().partitions[s.swept(s.host.peer()).id()] = {{default_partition}, is_enforced};
}

void run_job(Scene& s, const PartitionTable& of_host) {
  set_partitions(s, of_host);
  s.sweep().job = {Endpoint(s.swept(s.host)), Endpoint(s.swept(s.other))};
}

}  // namespace

TEST_CASE("fabric rules: partitions") {
  check_family<Scene>(
      partitions_family,
      {
          {"partition_differs", Severity::warning, [](Scene& s) { set_partitions(s, {{default_partition}}); },
           [](Scene& s) {
             set_partitions(s, {{0x20, default_partition, tenant | full_member_bit}});
           }},
          {"partition_dropped", Severity::warning, [](Scene& s) { set_switch_port(s, true); },
           [](Scene& s) { set_switch_port(s, false); }},
          {"partition_split", Severity::critical, [](Scene& s) { run_job(s, {{default_partition}}); },
           [](Scene& s) {
             run_job(s, {{tenant, default_partition}});
           }},
      });
}

}  // namespace rdmakit::testing
