#include "source/saved/diags_messages.hpp"

#include <fmt/format.h>

#include "base/scanner.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

std::string attribute_called(std::string_view name) {
  if (equals_ignoring_case(name, "classportinfo")) return "ClassPortInfo";
  if (equals_ignoring_case(name, "IB_GSI_PORT_COUNTERS")) return "PortCounters";
  if (equals_ignoring_case(name, "IB_GSI_PORT_COUNTERS_EXT")) return "PortCountersExtended";
  return std::string(name);
}

}  // namespace

std::optional<LostSmp> parse_lost_smp(std::string_view line) {
  constexpr uint64_t timed_out = 110;
  Scanner scanner(line);
  if (!scanner.skip_past("(DR path") || !scanner.skip_past("dlid") || !scanner.decimal() ||
      !scanner.skip("; 0")) {
    return std::nullopt;
  }
  LostSmp lost{.route_text = "0"};
  while (scanner.skip(",")) {
    lost.route.push_back(static_cast<PortNumber>(scanner.decimal().value_or(0)));
    lost.route_text += fmt::format(",{}", lost.route.back());
  }
  if (!scanner.skip("Attr")) return std::nullopt;
  lost.attribute = scanner.hex().value_or(0);
  if (scanner.skip(":")) lost.port = static_cast<PortNumber>(scanner.decimal().value_or(0));
  if (!scanner.skip(") bad status")) return std::nullopt;
  lost.reason = scanner.decimal() == timed_out ? "no answer" : "refused";
  return lost;
}

Gap unlocated_gap(const LostSmp& lost) {
  constexpr uint64_t node_info = 0x11;
  return {
      .kind = lost.attribute == node_info ? GapKind::silent_neighbor : GapKind::node_query,
      .attribute = lost.attribute == node_info ? "NodeInfo" : fmt::format("attribute {:#x}", lost.attribute),
      .reason = lost.reason,
      .route = lost.route_text};
}

std::optional<Gap> parse_failed_query(std::string_view line) {
  Scanner scanner(line);
  if (!scanner.skip_past("]") || scanner.word().empty() || !scanner.skip(":")) return std::nullopt;
  Gap gap{
      .kind = GapKind::counter_query, .attribute = attribute_called(scanner.word()), .reason = "no answer"};
  if (!scanner.skip("query failed on")) return std::nullopt;
  const std::string_view place = scanner.rest();
  const size_t comma = place.rfind(", ");
  gap.name = trim(place.substr(0, comma));
  Scanner address(comma == std::string_view::npos ? "" : place.substr(comma + 1));
  if (address.skip("Lid")) gap.lid = static_cast<Lid>(address.decimal().value_or(0));
  // 255 stands for all ports, and so does the 0 of a switch's ClassPortInfo.
  const uint64_t port = address.skip_past("port") ? address.decimal().value_or(0) : 0;
  if (port > 0 && port < 255) gap.port = static_cast<PortNumber>(port);
  return gap;
}

bool read_discovery_message(std::string_view line, SweepBuilder& builder) {
  if (const auto lost = parse_lost_smp(line)) {
    builder.add_gap(unlocated_gap(*lost));
    return true;
  }
  Scanner scanner(line);
  return scanner.skip("ibwarn:") || scanner.skip("DR path");
}

size_t find_ibwarn(std::string_view line) {
  constexpr std::string_view start = "ibwarn: [";
  const size_t at = line.find(start);
  if (at == std::string_view::npos) return at;
  Scanner scanner(line.substr(at + start.size()));
  const auto is_enclosed_by = [&](char mark) { return line.find(mark) < at && line.rfind(mark) > at; };
  const bool is_in_name = is_enclosed_by('"') || is_enclosed_by('\'') || line.ends_with(':');
  return scanner.decimal() && scanner.skip("]") && !is_in_name ? at : std::string_view::npos;
}

}  // namespace rdmakit
