#include "unit/rules/fabric/scene.hpp"
#include "unit/support/hand_built.hpp"

namespace rdmakit::testing {

TEST_CASE("fabric rules: degraded links") {
  check_family<Scene>(degraded_links_family,
                      {
                          {"link_degraded", Severity::warning, [](Scene& s) { s.fabric.narrow(s.host); },
                           [](Scene& s) { s.edit(s.host).abilities.enabled_speeds = 0xff; }},
                      });
}

TEST_CASE("a link is degraded against its ends and its like, but not for being older or split") {
  HandBuilt fabric = leaf_with_hosts(12);
  SECTION("below what both ends have enabled") {
    for (PortNumber port = 1; port <= 12; ++port) fabric.set_rate(port, {2, LinkSpeed::hdr});
    for (Port* end : {&fabric.port(1, 5), &fabric.port(105, 1), &fabric.port(106, 1)}) {
      end->abilities.enabled_widths = 0b10110;
    }
    CHECK(digest({fabric}) == Lines{"warning degraded leaf port 5"});
  }
  SECTION("one slow cable, and any number with one lane") {
    fabric.set_rate(1, {4, LinkSpeed::edr});
    CHECK(digest({fabric}) == Lines{"warning degraded leaf port 1"});
    for (PortNumber port = 1; port <= 5; ++port) fabric.set_rate(port, {1, LinkSpeed::hdr});
    CHECK(digest({fabric}).size() == 5);
  }
  SECTION("adapters that all enable more than they can run") {
    for (const PortRef port : fabric.topology().ports()) {
      fabric.edit(port).rate = LinkRate{2, LinkSpeed::hdr};
      fabric.edit(port).abilities.enabled_widths = 0b10110;
    }
    CHECK(digest({fabric}) == Lines{"info degraded -"});
  }
  SECTION("an older generation") {
    for (PortNumber port = 1; port <= 3; ++port) fabric.set_rate(port, {4, LinkSpeed::edr});
    CHECK(digest({fabric}).empty());
  }
  SECTION("one older adapter") {
    fabric.set_rate(1, {4, LinkSpeed::edr});
    fabric.port(101, 1).abilities.fastest_supported = LinkSpeed::edr;
    CHECK(digest({fabric}).empty());
  }
  SECTION("split ports") {
    fabric.set_rate(1, {2, LinkSpeed::hdr});
    CHECK(digest({fabric}) == Lines{"warning degraded leaf port 1"});
    fabric.set_rate(2, {2, LinkSpeed::hdr});
    for (const std::string& line : digest({fabric})) CHECK(line.starts_with("info"));
    HandBuilt before = leaf_with_hosts(12);
    CHECK(digest({fabric, &before.sweep()}) ==
          Lines{"warning degraded leaf port 1", "warning degraded leaf port 2"});
  }
}

}  // namespace rdmakit::testing
