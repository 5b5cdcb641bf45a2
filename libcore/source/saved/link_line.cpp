#include "source/saved/link_line.hpp"

#include <cmath>

#include "base/error.hpp"
#include "base/scanner.hpp"
#include "base/text.hpp"
#include "source/saved/text_values.hpp"

namespace rdmakit {
namespace {

/// `53.125 Gbps`, `10.0 Gbps (FDR10)` or `FDR10`.
std::optional<LinkSpeed> read_lane_speed(Scanner& scanner) {
  const double gbps = scanner.real().value_or(0);
  scanner.skip("Gbps");
  if (scanner.skip("(FDR10)") || scanner.skip("FDR10")) return LinkSpeed::fdr10;
  return speed_of_lane(gbps);
}

/// `4X 53.125 Gbps Active/  LinkUp`. A down port has only the states, and early releases only the rate.
void read_rate_and_states(LinkLine& link, std::string_view text) {
  Scanner rate(text);
  if (const auto lanes = rate.decimal(); rate.skip("X")) link.rate = saved_rate(lanes, read_lane_speed(rate));
  const size_t slash = text.find('/');
  if (slash == std::string_view::npos) return;
  const std::string_view before = trim(text.substr(0, slash));
  const std::string_view state = before.substr(before.find_last_of(" \t)") + 1);
  link.state = equals_ignoring_case(state, "Initialize")
                   ? PortState::init
                   : parse_port_state(state).value_or(PortState::unknown);
  Scanner physical(text.substr(slash + 1));
  link.physical_state = physical.skip("LinkUp")                      ? PhysicalState::link_up
                        : physical.skip("PortConfigurationTraining") ? PhysicalState::training
                        : physical.skip("LinkErrorRecovery")         ? PhysicalState::recovery
                        : physical.skip("PhyTest")
                            ? PhysicalState::phy_test
                            : parse_physical_state(physical.word()).value_or(PhysicalState::unknown);
}

/// `GUID LID PORT[EXT]`, where each release leaves out another of the first two. Nothing for a bare `[  ]`.
std::optional<LinkLine::End> read_link_end(Scanner& scanner) {
  const std::string_view first = scanner.word();
  const std::string_view second = scanner.word();
  const std::string_view third = scanner.word();
  if (first.empty()) return std::nullopt;
  if (scanner.skip("/"))
    throw UsageError("the port has a label and no number, as in ibdiagnet's .iblinkinfo; use its .db_csv");
  LinkLine::End end{.number = checked_port_number(parse_integer(!third.empty()    ? third
                                                                : !second.empty() ? second
                                                                                  : first))};
  constexpr size_t longest_lid = 5;
  const bool has_guid =
      !third.empty() || (!second.empty() && (first.size() > longest_lid || !parse_integer(first)));
  if (has_guid) end.port_guid = parse_hex(first);
  const std::string_view lid = !third.empty() ? second : has_guid || second.empty() ? "" : first;
  end.lid = parse_integer(lid);
  if ((has_guid && !end.port_guid) || (!lid.empty() && !end.lid) || !scanner.skip("["))
    throw UsageError("expected a LID and a port such as '7 1[  ]'");
  if (const auto external = scanner.decimal()) end.label = fmt::format("ext{}", *external);
  if (!scanner.skip_past("]")) throw UsageError("expected ']' after the port number");
  return end;
}

LinkAbilities read_could_be(Scanner& scanner) {
  LinkAbilities abilities;
  while (scanner.skip_past("Could be")) {
    Scanner width = scanner;
    if (const auto lanes = width.decimal(); lanes && *lanes <= 12 && width.skip("X")) {
      abilities.enabled_widths = static_cast<uint16_t>(1U << *lanes);
    } else if (const auto speed = read_lane_speed(scanner)) {
      abilities.enabled_speeds = static_cast<uint16_t>(1U << static_cast<unsigned>(*speed));
    }
  }
  return abilities;
}

}  // namespace

LinkLine parse_link_line(std::string_view text) {
  Scanner scanner(text);
  LinkLine link;
  if (auto near = read_link_end(scanner)) link.near = std::move(*near);
  if (!scanner.skip("==(")) throw UsageError("expected '==(' before the link's state");
  const std::string_view rest = scanner.rest();
  const size_t arrow = rest.find("==>");
  if (arrow == std::string_view::npos) throw UsageError("expected ')==>' after the link's state");
  read_rate_and_states(link, rest.substr(0, arrow));

  Scanner far_end(rest.substr(arrow + 3));
  link.far = read_link_end(far_end);
  if (!link.far) return link;
  const auto name = far_end.quoted();
  if (!name) throw UsageError("expected the far end's name in quotation marks");
  link.far->name = trim(*name);
  link.could_be = read_could_be(far_end);
  return link;
}

}  // namespace rdmakit
