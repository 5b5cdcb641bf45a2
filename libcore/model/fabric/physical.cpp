#include "model/fabric/physical.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/sweep.hpp"

namespace rdmakit {
namespace {

struct NamedCode {
  uint16_t code;
  std::string_view name;
};

// clang-format off
constexpr auto fec_names = std::to_array<NamedCode>({
    {0, "none"}, {1, "Firecode"}, {2, "RS(528,514)"}, {3, "RS(271,257)"}, {6, "interleaved RS(544,514)"},
    {7, "RS(544,514)"}, {9, "RS(272,258)"}, {10, "interleaved RS(272,258)"}, {11, "interleaved RS(544,514)+PLR"},
    {12, "RS(544,514)+PLR"}, {13, "RS(271,257)+PLR"}, {14, "RS(272,258)+PLR"}, {15, "interleaved RS(272,258)+PLR"},
});

constexpr auto link_down_names = std::to_array<NamedCode>({
    {0, "none"}, {1, "unknown"}, {2, "high error rate"}, {3, "lost block lock"}, {4, "lost alignment"},
    {5, "lost FEC sync"}, {6, "lost PLL lock"}, {7, "FIFO overflow"}, {8, "false SKIP"}, {9, "too many minor errors"},
    {10, "retransmission timeout"}, {11, "heartbeat errors"}, {12, "credit watchdog"}, {13, "link integrity errors"},
    {14, "buffer overrun"}, {15, "command"}, {16, "command, with a high error rate"}, {17, "command"},
    {18, "command, with a high error rate"}, {20, "remote fault"}, {21, "far end began training"}, {22, "command"},
    {23, "cable unplugged"}, {24, "cable unreadable"}, {25, "cable overheated"}, {26, "cable current"},
    {27, "power budget"}, {28, "fast recovery on raw errors"}, {29, "fast recovery on effective errors"},
    {30, "fast recovery on symbol errors"}, {31, "fast recovery on credits"}, {32, "far end slept"},
    {33, "far end disabled"}, {34, "far end locked"}, {35, "far end overheated"}, {36, "far end forced"},
    {37, "far end reset"},
});

/// By NodeInfo's DeviceID.
constexpr auto model_names = std::to_array<NamedCode>({
    {0x1003, "ConnectX-3"}, {0x1007, "ConnectX-3 Pro"}, {0x1011, "Connect-IB"}, {0x1013, "ConnectX-4"},
    {0x1017, "ConnectX-5"}, {0x1019, "ConnectX-5 Ex"}, {0x101b, "ConnectX-6"}, {0x1021, "ConnectX-7"},
    {0x1023, "ConnectX-8"}, {0x673c, "ConnectX-2"}, {0xa2d6, "BlueField-2"}, {0xa2dc, "BlueField-3"},
    {0xbd36, "InfiniScale IV"}, {0xc738, "SwitchX"}, {0xcb20, "Switch-IB"}, {0xcf08, "Switch-IB 2"},
    {0xcf09, "aggregation node"}, {0xd2f0, "Quantum"}, {0xd2f2, "Quantum-2"}, {0xd2f4, "Quantum-3"},
});
// clang-format on

template <class Names>
std::optional<std::string_view> name_of_code(const Names& names, uint16_t code) {
  const auto row = std::ranges::find(names, code, &NamedCode::code);
  return row != names.end() ? std::optional(row->name) : std::nullopt;
}

template <class Names>
std::string name_or_number(const Names& names, uint16_t code) {
  const auto name = name_of_code(names, code);
  return name ? std::string(*name) : std::to_string(code);
}

template <class Id, class Readings>
const Readings& found_or_empty(const std::map<Id, Readings>* all, Id id) {
  static const Readings nothing;
  if (all == nullptr) return nothing;
  const auto found = all->find(id);
  return found != all->end() ? found->second : nothing;
}

}  // namespace

void drop_meaningless(Module& module, const Port& port) {
  if (module.is_optical != true) {
    module.received = module.sent = {};
    module.highest_celsius.reset();
  }
  for (Light* light : {&module.received, &module.sent}) {
    if (port.rate && light->dbm.size() > port.rate->width) light->dbm.resize(port.rate->width);
    // A link cannot be up in the dark, so this module does not measure its light.
    if (port.link_is_up() && std::ranges::count(light->dbm, dark_dbm) == std::ssize(light->dbm)) *light = {};
  }
}

std::optional<BitErrorRate> BitErrorRate::nearest_to(double rate) {
  if (rate < 0 || rate >= 1) return std::nullopt;
  const double magnitude = rate > 0 ? 1 - std::floor(std::log10(rate)) : INFINITY;
  if (magnitude > UINT8_MAX) return BitErrorRate();
  return BitErrorRate{static_cast<uint8_t>(std::lround(rate * std::pow(10, magnitude))),
                      static_cast<uint8_t>(magnitude)};
}

double BitErrorRate::value() const {
  // A product would not be the double nearest to the decimal number.
  return parse_real(fmt::format("{}e-{}", coefficient, magnitude)).value_or(0);
}

std::string FecMode::name() const {
  return name_or_number(fec_names, code);
}

std::optional<FecMode> FecMode::named(std::string_view name) {
  const auto* row = std::ranges::find(fec_names, name, &NamedCode::name);
  const auto code = row != fec_names.end() ? row->code : parse_integer<uint16_t>(name);
  return code ? std::optional(FecMode{*code}) : std::nullopt;
}

bool FecMode::is_kp4_alone() const {
  return code == 6 || code == 7;
}

FecMode FecMode::strictest() {
  return {7};
}

std::string LinkDownCause::text() const {
  if (local <= 1 && remote > 1) return name_or_number(link_down_names, remote) + " at the far end";
  return name_or_number(link_down_names, local);
}

std::string FirmwareVersion::text() const {
  return fmt::format("{}.{}.{:04}", major_number, minor_number, sub_minor_number);
}

const NodeReadings& readings_of(const Sweep& sweep, NodeRef node) {
  return found_or_empty(sweep.physical && node ? &sweep.physical->nodes : nullptr, node.id());
}

const PortReadings& readings_of(const Sweep& sweep, PortRef port) {
  return found_or_empty(sweep.physical && port ? &sweep.physical->ports : nullptr, port.id());
}

bool is_by_nvidia(const Node& node) {
  constexpr uint32_t mellanox = 0x02c9;
  return node.vendor_id == mellanox;
}

std::optional<std::string_view> model_of(const Node& node) {
  if (!node.device_id || (node.vendor_id && !is_by_nvidia(node))) return std::nullopt;
  return name_of_code(model_names, *node.device_id);
}

bool takes_a_cable(PortRef port) {
  return port->number != 0 && !is_built_in(*port.node()) &&
         !(port.peer() && is_built_in(*port.peer().node()));
}

}  // namespace rdmakit
