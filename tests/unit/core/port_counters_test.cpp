#include "model/port_counters.hpp"

#include "unit/catch.hpp"

using namespace rdmakit;

TEST_CASE("each counter keeps the number under which histories have stored it") {
  const std::vector<std::pair<int, std::string_view>> stored{{0, "SymbolErrorCounter"},
                                                             {1, "LinkErrorRecoveryCounter"},
                                                             {2, "LinkDownedCounter"},
                                                             {3, "PortRcvErrors"},
                                                             {4, "PortRcvRemotePhysicalErrors"},
                                                             {5, "PortRcvSwitchRelayErrors"},
                                                             {6, "PortXmitDiscards"},
                                                             {7, "PortXmitConstraintErrors"},
                                                             {8, "PortRcvConstraintErrors"},
                                                             {9, "LocalLinkIntegrityErrors"},
                                                             {10, "ExcessiveBufferOverrunErrors"},
                                                             {11, "QP1Dropped"},
                                                             {12, "VL15Dropped"},
                                                             {13, "PortXmitWait"},
                                                             {14, "PortXmitData"},
                                                             {15, "PortRcvData"},
                                                             {16, "PortXmitPkts"},
                                                             {17, "PortRcvPkts"},
                                                             {18, "PortUnicastXmitPkts"},
                                                             {19, "PortUnicastRcvPkts"},
                                                             {20, "PortMulticastXmitPkts"},
                                                             {21, "PortMulticastRcvPkts"},
                                                             {22, "PortLocalPhysicalErrors"},
                                                             {23, "PortMalformedPktErrors"},
                                                             {24, "PortBufferOverrunErrors"},
                                                             {25, "PortDLIDMappingErrors"},
                                                             {26, "PortVLMappingErrors"},
                                                             {27, "PortLoopingErrors"},
                                                             {28, "PortInactiveDiscards"},
                                                             {29, "PortNeighborMTUDiscards"},
                                                             {30, "PortSwLifetimeLimitDiscards"},
                                                             {31, "PortSwHOQLifetimeLimitDiscards"}};
  for (const auto& [number, name] : stored) {
    CHECK(describe(static_cast<PortCounter>(number)).info.name == name);
    CHECK(find_port_counter(name) == static_cast<PortCounter>(number));
  }
  // A new counter joins the list, since its number is stored from then on.
  CHECK(stored.size() == port_counter_count);
}
