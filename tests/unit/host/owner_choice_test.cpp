#include "analysis/owners/owner_choice.hpp"

#include "analysis/owners/holdings.hpp"
#include "analysis/owners/owners.hpp"
#include "analysis/problems.hpp"
#include "unit/catch.hpp"

using namespace rdmakit;

TEST_CASE("a choice of owners decides what is entered, shown and read") {
  const std::vector<Owner> owners{
      {.id = "host", .namespaces = {1}, .devices = {{.name = "mlx5_0"}}},
      {.id = "idle", .namespaces = {2}},
      {.id = "trainer", .namespaces = {3}, .devices = {{.name = "mlx5_1", .exclusive = true}}}};
  const OwnerChoice idle = std::vector<size_t>{1};
  CHECK(namespaces_of(owners, std::nullopt, 1) == std::set<NamespaceId>{2, 3});
  CHECK(namespaces_of(owners, idle, 1) == std::set<NamespaceId>{2});
  CHECK(owners_to_show(owners, std::nullopt).size() == 2);
  CHECK(owners_to_show(owners, idle).at(0).id == "idle");
  CHECK(devices_of(owners, false) == std::set<std::string>{"mlx5_1"});
  CHECK(devices_of(owners, true).size() == 2);
}

TEST_CASE("open files stand in only for devices whose objects were not listed") {
  NamespaceView view{.devices = {{.name = "listed"}, {.name = "unlisted"}, {.name = "unused"}}};
  view.objects["listed"] = {};
  std::vector<Holding> holdings;
  add_uncounted_holdings(holdings, uncounted_devices({view}),
                         {{"listed", {{7, 1}}}, {"unlisted", {{8, 2}, {9, 1}}}});
  REQUIRE(holdings.size() == 2);
  CHECK(holdings[0].device == "unlisted");
  CHECK_FALSE(holdings[0].resources);

  drop_ownerless_holdings(holdings, {{.pids = {9}}});
  REQUIRE(holdings.size() == 1);
  CHECK(holdings[0].pid == 9U);
}

TEST_CASE("a problem that was met twice is told once") {
  const Problem first{"b"};
  const Problem second{"a"};
  CHECK(without_repeats({first, second, first}) == Problems{first, second});
}
