#include "source/saved/saved_fabric.hpp"
#include "source/settings/settings_files.hpp"
#include "unit/catch.hpp"

namespace rdmakit::testing {

TEST_CASE("edited files name their bad line") {
  const Warn unexpected = [](const std::string& warning) { FAIL(warning); };
  CHECK(parse_name_map({"m", "0X1 \"a # b\" # c\n0x1 second\n 0x2\tplain name # c\n"}, unexpected) ==
        NameMap{{1, "a # b"}, {2, "plain name"}});
  CHECK_THROWS_WITH(parse_name_map({"m", "\n0xZ a"}, unexpected), Says("m:2: '0xZ' is not a GUID"));
  CHECK_THROWS_WITH(parse_name_map({"m", "0x1 \"a"}, unexpected), Says("m:1: the name has no closing"));
  CHECK_THROWS_WITH(parse_thresholds({"t", "# c\nSymbolErrorCounter 5"}), Says("t:2:") && Says("has no '='"));
  CHECK_THROWS_WITH(parse_thresholds({"t", "SymbolError=5"}), Says("t:1: there is no counter"));
  CHECK_THROWS_WITH(parse_thresholds({"t", "PortRcvErrors=5/week"}), Says("not a unit of time"));
}

TEST_CASE("a warning in the middle of a line of ibqueryerrors' text costs nothing") {
  const Sweep fabric = parse_saved_fabric(
      {"q",
       "Errors for 0x10 \"leaf\"\n   GUID 0x10 port 2: [SymbolErrorCounter == 65535] [PortRcvErrors == 12"
       "ibwarn: [7] print_errors: IB_GSI_PORT_COUNTERS query failed on a, b, Lid 4 port 1\n"
       "34] [LinkDownedCounter == 255 (255.000)]\n## Summary: 1 nodes checked, 1 bad nodes found\n"},
      [](const std::string&) {});
  const PortSample& counters = fabric.sample(fabric.topology->find_port(0x10, 2));
  CHECK(counters[PortCounter::rcv_errors] == 1234U);
  CHECK(counters.saturated(PortCounter::symbol_errors));
  CHECK_FALSE(counters.saturated(PortCounter::link_downed));
  CHECK_FALSE(counters[PortCounter::xmit_discards]);
  REQUIRE(fabric.gaps.size() == 1);
  CHECK(fabric.gaps[0].name == "a, b");
}

}  // namespace rdmakit::testing
