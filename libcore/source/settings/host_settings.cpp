#include "source/settings/host_settings.hpp"

#include <algorithm>

#include "base/line_reader.hpp"
#include "base/scanner.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

template <class ReadLine>
void for_each_setting(const InputFile& file, const ReadLine& read_line) {
  LineReader lines(file);
  while (const auto line = lines.next()) {
    const std::string_view text = trim(line->substr(0, line->find('#')));
    if (!text.empty()) lines.locate_errors([&] { read_line(text); });
  }
}

std::pair<Guid, PortNumber> read_cable_end(Scanner& scanner) {
  const auto guid = scanner.hex();
  if (!guid || !scanner.skip(":")) throw UsageError("expected two ends of a cable, each as 0xGUID:PORT");
  return {*guid, checked_port_number(scanner.decimal())};
}

}  // namespace

DiagsConfig parse_diags_config(const InputFile& file) {
  DiagsConfig config;
  for_each_setting(file, [&](std::string_view line) {
    const size_t equals = line.find('=');
    if (equals == std::string_view::npos) throw UsageError("expected NAME=VALUE, such as CA=mlx5_0");
    const std::string_view name = trim(line.substr(0, equals));
    const std::string_view value = trim(line.substr(equals + 1));
    if (equals_ignoring_case(name, "CA")) config.adapter = value;
    if (equals_ignoring_case(name, "m_key")) config.key = parse_m_key(value);
    if (equals_ignoring_case(name, "Port")) {
      // To infiniband-diags, port 0 means any.
      const PortNumber number = checked_port_number(parse_unsigned(value));
      config.port = number != 0 ? std::optional<int>(number) : std::nullopt;
    }
  });
  return config;
}

decltype(ManagementKeys::by_port_guid) parse_port_keys(const InputFile& file) {
  decltype(ManagementKeys::by_port_guid) keys;
  for_each_setting(file, [&](std::string_view line) {
    Scanner scanner(line);
    const auto guid = scanner.hex();
    const auto key = scanner.hex();
    if (!guid || !key || !scanner.rest().empty())
      throw UsageError("expected a port GUID and its key, in hexadecimal");
    if (*key != 0) keys[*guid] = MKey{*key};
  });
  return keys;
}

decltype(ManagementKeys::neighbors) parse_neighbors(const InputFile& file) {
  decltype(ManagementKeys::neighbors) neighbors;
  for_each_setting(file, [&](std::string_view line) {
    Scanner scanner(line);
    const auto near = read_cable_end(scanner);
    neighbors[near] = read_cable_end(scanner).first;
  });
  return neighbors;
}

MKey parse_m_key(std::string_view text) {
  const auto key = parse_unsigned(trim(text));
  if (!key) throw UsageError("the key is not a 64-bit number, in decimal or after 0x");
  return MKey{*key};
}

std::optional<MKey> key_shared_by_all(const ManagementKeys& keys) {
  const auto& ports = keys.by_port_guid;
  if (ports.size() < 2) return std::nullopt;
  const MKey first = ports.begin()->second;
  const bool shared =
      std::all_of(ports.begin(), ports.end(), [first](const auto& port) { return port.second == first; });
  return shared ? std::optional(first) : std::nullopt;
}

}  // namespace rdmakit
