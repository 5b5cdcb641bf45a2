#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/host/host.hpp"

/// Parsers for what sysfs files hold. Each takes the text as it was read, and gives nothing for text that
/// holds no such value.
namespace rdmakit {

std::optional<uint64_t> parse_counter_text(std::string_view text);
/// "N/A (no PMA)": how older kernels say that the device does not have a counter.
bool says_not_available(std::string_view text);

/// "4: ACTIVE".
std::optional<unsigned> parse_state_code(std::string_view text);
/// "200 Gb/sec (2X NDR)".
std::optional<PortRate> parse_port_rate(std::string_view text);
/// The last 64 bits of a GUID, a GID or an IPoIB address, written in groups with colons. Zero is no GUID.
std::optional<uint64_t> parse_colon_guid(std::string_view text);
/// "16.0 GT/s PCIe".
std::optional<double> parse_pcie_speed(std::string_view text);
/// The last address such as 0000:3b:00.0 among the parts of a path.
std::optional<std::string> find_pci_address(std::string_view path);
/// The value of NAME in lines of NAME=VALUE.
std::optional<std::string> find_uevent_value(std::string_view text, std::string_view name);

}  // namespace rdmakit
