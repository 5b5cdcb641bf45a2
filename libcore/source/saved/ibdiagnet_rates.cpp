// ibdiagnet's .net_dump_ext: a table with a row for each port, whose cells lie between colons.
#include <array>

#include "base/scanner.hpp"
#include "base/text.hpp"
#include "model/fabric/physical.hpp"
#include "model/fabric/sweep_builder.hpp"
#include "source/saved/text_reader.hpp"
#include "source/saved/text_values.hpp"

namespace rdmakit {
namespace {

/// The last cell is a name, which may hold colons.
std::vector<std::string_view> cells_between_colons(std::string_view line, size_t most) {
  std::vector<std::string_view> cells;
  for (size_t colon = line.find(':'); colon != std::string_view::npos && cells.size() + 1 < most;
       colon = line.find(':')) {
    cells.push_back(trim(line.substr(0, colon)));
    line.remove_prefix(colon + 1);
  }
  cells.push_back(trim(line));
  return cells;
}

/// A mode that is not known here gets the looser limits.
std::optional<FecMode> fec_called(std::string_view name, bool retransmits) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> modes{{
      {"NO-FEC", "none"},
      {"FIRECODE", "Firecode"},
      {"STD-RS", "RS(528,514)"},
      {"STD-LL-RS", "RS(271,257)"},
      {"RS_FEC_544_514", "RS(544,514)"},
      {"MLNX_RS_544_514_PLR", "RS(544,514)+PLR"},
      {"MLNX_RS_271_257_PLR", "RS(271,257)+PLR"},
  }};
  for (const auto& [saved, ours] : modes) {
    if (equals_ignoring_case(name, saved) && (!retransmits || ours.ends_with("PLR")))
      return FecMode::named(ours);
  }
  return std::nullopt;
}

class RatesReader : public TextReader {
 public:
  bool read_line(const TextLine& line) override;
  Sweep finish() override;

 private:
  /// Empty if there is no such column.
  std::string_view cell(std::string_view heading) const;
  std::optional<BitErrorRate> rate_in(std::string_view heading) const;
  PortRef read_port();
  void read_rates(PortRef port);

  SweepBuilder builder_;
  PhysicalLayer layer_;
  std::vector<std::string> headings_;
  std::vector<std::string_view> row_;
};

bool RatesReader::read_line(const TextLine& line) {
  if (line.text.starts_with('#')) {
    if (auto& time = builder_.sweep().time; !time) time = time_in_ibdiagnet_comment(line.text);
    return true;
  }
  if (is_ibdiagnet_rates_line(line.text)) {
    const auto cells = cells_between_colons(line.text, line.text.size());
    headings_.assign(cells.begin(), cells.end());
    return true;
  }
  row_ = cells_between_colons(line.text, headings_.size());
  if (row_.size() == 1 || !(row_[0] == "SW" || row_[0] == "CA" || row_[0] == "RT")) return false;
  if (row_.size() == headings_.size()) {
    read_rates(read_port());
  } else if (line.is_cut) {
    builder_.add_gap({.reason = "the file of bit error rates is cut short"});
  } else {
    throw UsageError("the row has {}, but its heading has {}", counted(row_.size(), "value"),
                     headings_.size());
  }
  return true;
}

std::string_view RatesReader::cell(std::string_view heading) const {
  for (size_t column = 0; column < headings_.size(); ++column) {
    if (equals_ignoring_case(headings_[column], heading)) return row_[column];
  }
  return {};
}

std::optional<BitErrorRate> RatesReader::rate_in(std::string_view heading) const {
  const std::string_view text = cell(heading);
  if (text.empty() || text == "-" || text == "-1" || equals_ignoring_case(text, "N/A")) return std::nullopt;
  const auto rate = BitErrorRate::nearest_to(parse_real(text).value_or(-1));
  if (!rate) throw UsageError("the {} cannot be {}", heading, excerpt(text));
  return rate;
}

PortRef RatesReader::read_port() {
  const auto guid = parse_hex(cell("GUID"));
  if (!guid) throw UsageError("expected a GUID");
  const NodeRef node = builder_.add_node(*guid);
  builder_.edit(node).type = row_[0] == "SW"   ? NodeType::switch_
                             : row_[0] == "CA" ? NodeType::ca
                                               : NodeType::router;
  builder_.edit(node).name = trim(Scanner(cell("Node Desc")).quoted().value_or(cell("Node Desc")));
  // Releases without panel labels have only the second column.
  const std::string_view number = cell("#IB").empty() ? cell("#") : cell("#IB");
  const PortRef port = builder_.add_port(node, checked_port_number(parse_integer(number)));
  Port& facts = builder_.edit(port);
  facts.port_guid = guid;
  if (cell("#").find('/') != std::string_view::npos) facts.label = cell("#");
  facts.rate = saved_rate(Scanner(cell("LWA")).decimal(), speed_of_lane(parse_real(cell("LSA")).value_or(0)));
  if (equals_ignoring_case(cell("Sta"), "DOWN")) facts.state = PortState::down;
  return port;
}

void RatesReader::read_rates(PortRef port) {
  BitErrors errors{.effective_errors = parse_integer(cell("Effective Err")).value_or(0),
                   .symbol_errors = parse_integer(cell("Symbol Err")).value_or(0),
                   .raw = rate_in("Raw BER"),
                   .effective = rate_in("Effective BER"),
                   .symbol = rate_in("Symbol BER")};
  if (port->link_is_down() || !(errors.raw || errors.effective || errors.symbol)) return;
  layer_.ports[port.id()] = {fec_called(cell("FEC mode"), cell("RTR") == "RTR"), std::move(errors)};
}

Sweep RatesReader::finish() {
  builder_.sweep().whole = false;
  builder_.sweep().physical = std::make_shared<const PhysicalLayer>(std::move(layer_));
  return std::move(builder_).finish();
}

}  // namespace

bool is_ibdiagnet_rates_line(std::string_view line) {
  Scanner scanner(line);
  return scanner.skip("Ty :") && scanner.skip_past("GUID") && scanner.skip_past("Effective BER");
}

std::unique_ptr<TextReader> ibdiagnet_rates_reader() {
  return std::make_unique<RatesReader>();
}

}  // namespace rdmakit
