#include "model/fabric/port_names.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/scanner.hpp"
#include "base/text.hpp"
#include "model/fabric/hosts.hpp"

namespace rdmakit {
namespace {

/// A spreadsheet may have made 21.0 of it.
std::optional<uint64_t> whole_number(std::string_view text) {
  if (text.ends_with(".0")) text.remove_suffix(2);
  return parse_integer(text);
}

std::optional<PortWords> parse_blade_port(std::string text) {
  std::ranges::replace(text, '_', ' ');
  Scanner scanner(text);
  if (!scanner.skip("blade")) return std::nullopt;
  const auto blade = scanner.decimal();
  const auto chip = scanner.skip("port") ? scanner.decimal() : std::nullopt;
  const auto number = scanner.skip("/") ? scanner.decimal() : std::nullopt;
  constexpr uint64_t most = 999;
  if (!blade || !chip || !number || !scanner.rest().empty() || blade > most || chip > most)
    throw UsageError("a director's port is written like 'Blade 16_Port 2/20'");
  return PortWords{.number = checked_port_number(number),
                   .blade_and_chip = std::pair(static_cast<unsigned>(*blade), static_cast<unsigned>(*chip))};
}

/// What a spreadsheet makes of 1/4/1 and of 1/12: 01/04/2001, and 12-Jan or Jan-12.
void refuse_a_date(std::string_view text) {
  constexpr uint64_t first_year = 1900;
  const auto is_year = [](std::string_view part) { return parse_integer(part).value_or(0) >= first_year; };
  const auto slashed = split(text, '/');
  const auto dashed = split(text, '-');
  if ((slashed.size() > 1 && std::ranges::any_of(slashed, is_year)) ||
      (dashed.size() > 1 && (std::ranges::count(dashed, "jan") > 0 || is_year(dashed[0]))))
    throw UsageError(
        "it looks like a label that a spreadsheet has turned into a date; format that column as text");
}

/// "1/12" is port 12, and "1/4/1" the first port in cage 4 of a switch that has two in each.
std::optional<PortWords> parse_label(std::string_view text) {
  std::vector<uint64_t> parts;
  for (const std::string_view part : split(text, '/')) {
    const auto number = parse_integer(part);
    if (!number) return std::nullopt;
    parts.push_back(*number);
  }
  if (parts.size() < 2) return std::nullopt;
  PortWords words{.label = fmt::format("{}", fmt::join(parts, "/"))};
  if (parts[0] != 1 || parts[1] == 0) return words;
  if (parts.size() == 2) words.number_by_label = checked_port_number(parts[1]);
  if (parts.size() == 3 && (parts[2] == 1 || parts[2] == 2))
    words.number_by_label = checked_port_number(2 * (parts[1] - 1) + parts[2]);
  return words;
}

/// NVIDIA's newer switches write cage and port as sw4p1.
std::string as_slashed_label(std::string_view text) {
  Scanner scanner(text);
  const auto cage = scanner.skip("sw") ? scanner.decimal() : std::nullopt;
  const auto half = scanner.skip("p") ? scanner.decimal() : std::nullopt;
  if (cage && half && scanner.rest().empty()) return fmt::format("1/{}/{}", *cage, *half);
  return std::string(text.starts_with("ib") ? trim(text.substr(2)) : text);
}

}  // namespace

std::optional<DirectorChip> director_chip_of(const Node& node) {
  const std::string_view name = node.description.empty() ? node.name : node.description;
  const size_t start = name.find(';');
  const size_t colon = name.find(':', start);
  if (!node.is_switch() || colon == std::string_view::npos) return std::nullopt;
  Scanner scanner(name.substr(colon));
  if (!scanner.skip_past("/")) return std::nullopt;
  const bool is_leaf_blade = scanner.skip("L");
  const auto blade = is_leaf_blade || scanner.skip("S") ? scanner.decimal() : std::nullopt;
  const auto chip = scanner.skip("/U") ? scanner.decimal() : std::nullopt;
  if (!blade || !chip) return std::nullopt;
  return DirectorChip{to_lower(name.substr(start + 1, colon - start - 1)), is_leaf_blade,
                      static_cast<unsigned>(*blade), static_cast<unsigned>(*chip)};
}

bool is_inner_link(PortRef port) {
  if (!port.peer()) return false;
  if (is_built_in(*port.node()) || is_built_in(*port.peer().node())) return true;
  const auto near = director_chip_of(*port.node());
  const auto far = near ? director_chip_of(*port.peer().node()) : std::nullopt;
  // A spine blade has no cages.
  return far && !(near->is_leaf_blade && far->is_leaf_blade);
}

PortWords parse_port_words(std::string_view text, std::string_view device) {
  std::string lower = to_lower(trim(text));
  // "HOST ibp11s0f0", where the host may have its domain or not.
  const std::string host = to_lower(device.substr(0, device.find_first_of(" .")));
  if (const size_t space = lower.find(' ');
      space != std::string::npos && lower.substr(0, lower.find_first_of(" .")) == host)
    lower = trim(lower.substr(space));
  if (lower.empty()) return {};
  refuse_a_date(lower);
  if (auto words = parse_blade_port(lower)) return std::move(*words);
  std::string_view bare = lower;
  for (const std::string_view prefix : {"port", "p"}) {
    if (bare.starts_with(prefix) &&
        bare.find_first_of("0123456789") == bare.find_first_not_of(" _#", prefix.size()))
      bare.remove_prefix(std::min(bare.find_first_of("0123456789"), bare.size()));
  }
  if (const auto number = whole_number(bare)) return {.number = checked_port_number(number)};
  if (auto words = parse_label(as_slashed_label(bare))) return std::move(*words);
  PortWords words{.label = lower, .adapter = lower};
  if (const size_t mark = lower.find_last_of("/:");
      mark != std::string::npos && parse_integer(lower.substr(mark + 1))) {
    words.number = checked_port_number(parse_integer(lower.substr(mark + 1)));
    words.adapter.resize(mark);
  }
  const auto fits_a_name = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-';
  };
  if (words.adapter.empty() || std::isalpha(static_cast<unsigned char>(lower[0])) == 0 ||
      !std::ranges::all_of(words.adapter, fits_a_name))
    throw UsageError("a port is written like 21, 'Port 21', 1/4/1, 'Blade 16_Port 2/20' or mlx5_0");
  return words;
}

PortRef port_meant_by(const PortWords& words, NodeRef node) {
  if (words.label.empty()) return words.number > 0 ? node.port(*words.number) : PortRef();
  bool has_labels = false;
  for (const PortRef port : node.ports()) {
    if (equals_ignoring_case(port->label, words.label) || port->label == "1/" + words.label) return port;
    has_labels = has_labels || !port->label.empty();
  }
  // A switch with cages for two ports may be split, and number them in another way.
  const bool is_plain = !has_labels && words.number_by_label && std::ranges::count(words.label, '/') == 1;
  return is_plain ? node.port(*words.number_by_label) : PortRef();
}

std::string short_name_of(const Node& node) {
  const size_t start = node.name.find(';');
  if (!node.is_switch() || !node.name.starts_with("MF") || start == std::string::npos) return node.name;
  return node.name.substr(start + 1, node.name.find(':', start) - start - 1);
}

std::string short_title_of(const Place& place) {
  std::string title = place.whole().text();
  if (!place.is_switch() || !title.starts_with(place.name())) return title;
  const Node node{.type = NodeType::switch_, .name = place.name()};
  // Each chip of a larger switch has the same name before the colon.
  const size_t slash = node.name.find('/', node.name.find(':'));
  const std::string chip =
      short_name_of(node) != node.name && slash != std::string::npos ? node.name.substr(slash) : "";
  return short_name_of(node) + (chip == "/U1" ? "" : chip) + title.substr(node.name.size());
}

std::string panel_name(PortRef port) {
  if (const auto chip = director_chip_of(*port.node()))
    return fmt::format("Blade {}_Port {}/{}", chip->blade, chip->chip, port->number);
  return port->label.empty() ? fmt::format("port {}", port->number) : port->label;
}

}  // namespace rdmakit
