#include "model/fabric/stalls.hpp"

#include <array>

namespace rdmakit {
namespace {

struct WaitTick {
  uint16_t device_id;
  double bytes;
  bool is_per_lane;
};

// The sizes are those of NVIDIA's ibdiagnet manual.
constexpr std::array<WaitTick, 6> wait_ticks{{
    {0xc738, 32, true},  // SwitchX
    {0xcb20, 32, true},  // Switch-IB
    {0xcf08, 32, true},  // Switch-IB 2
    {0xd2f0, 8, false},  // Quantum
    {0xd2f2, 8, false},  // Quantum-2
    {0xd2f4, 8, false},  // Quantum-3
}};

}  // namespace

std::optional<double> bytes_per_wait_count(PortRef port) {
  if (!port.node()->is_switch() || !port->rate) return std::nullopt;
  for (const WaitTick& tick : wait_ticks) {
    if (tick.device_id == port.node()->device_id)
      return tick.bytes * (tick.is_per_lane ? port->rate->width : 1);
  }
  return std::nullopt;
}

}  // namespace rdmakit
