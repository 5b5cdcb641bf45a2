#pragma once

#include "model/fabric/hardware.hpp"

namespace rdmakit {

/// How iblinkinfo and `ibqueryerrors -r` show a port and its cable:
/// `4 2[  ] ==( 4X 53.125 Gbps Active/  LinkUp)==>  0x0002c90300000201 7 1[  ] "peer" (Could be 8X )`
struct LinkLine {
  struct End {
    std::optional<Guid> port_guid;
    std::optional<uint64_t> lid;  ///< As it is shown, which may be 0.
    PortNumber number = 0;
    std::string label;
    std::string name;
  };

  End near;
  std::optional<End> far;
  PortState state = PortState::unknown;
  PhysicalState physical_state = PhysicalState::unknown;
  std::optional<LinkRate> rate;
  LinkAbilities could_be;  ///< What both ends can do, where that is more than the rate.
};

/// Throws UsageError with the cause.
LinkLine parse_link_line(std::string_view text);

}  // namespace rdmakit
