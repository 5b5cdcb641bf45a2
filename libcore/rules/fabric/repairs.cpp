#include "rules/fabric/repairs.hpp"

#include "base/text.hpp"
#include "model/fabric/port_names.hpp"

namespace rdmakit {

Repair repair_at(const Facts& facts, PortRef port, std::string_view action, std::string text) {
  if (!port.node()->is_switch() && port.peer()) port = port.peer();
  return {PanelNames(facts.evidence).box(port.node()), facts.place(port), panel_name(port), action,
          std::move(text)};
}

Repair repair_by_moves(const Facts& facts, const PlugMoves& moves) {
  const PanelNames names(facts.evidence);
  const auto [from, to] = moves[0];
  // A slip in the plan looks the same as these two, and the cable may be in use.
  if (!to) {
    return repair_at(facts, from, "unplug",
                     fmt::format("{} leads to {}, and is meant for another cable. If {} is right, unplug it.",
                                 names.port(from), names.port(from.peer()), names.source_of(from)));
  }
  if (!names.is_on_fabric(to)) {
    return repair_at(
        facts, from, "identify",
        fmt::format("{} is not on the fabric. If {} names it correctly, move the cable in {} there.",
                    names.port(to), names.source_of(to), names.port(from)));
  }
  if (moves.size() == 2)
    return repair_at(facts, from, "swap",
                     fmt::format("Swap the cables in {} and {}.", names.port(from), names.port(to, from)));
  std::vector<std::string> steps;
  steps.reserve(moves.size());
  for (const PlugMove& move : moves) {
    steps.push_back(fmt::format("{} in {} to {}", steps.empty() ? "the cable" : "the one",
                                names.port(move.from, steps.empty() ? PortRef() : from),
                                names.port(move.to, move.from)));
  }
  const bool is_taken = moves.size() == 1 && to.peer() && to->link_is_up();
  return repair_at(facts, from, "move",
                   fmt::format("Move {}{}.", join(steps, ", "), is_taken ? ", once that is free" : ""));
}

}  // namespace rdmakit
