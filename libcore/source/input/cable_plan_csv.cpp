#include "source/input/cable_plan_csv.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "model/fabric/topology.hpp"
#include "source/input/table_reader.hpp"

namespace rdmakit {
namespace {

enum PlanColumn : size_t {
  device_column,
  port_column,
  label_column,
  guid_column,
  rack_column,
  plan_column_count
};

/// For each end and column, its headings without spaces or marks, the best first. A heading such as
/// Name comes late, since beside Source it is the cable's.
// clang-format off
constexpr std::array<std::array<std::string_view, plan_column_count>, 2> plan_headings{{
    {"startdevice fieldsstartdevice sourcedevice source srcdevice fromdevice from adevice devicea device1 anode "
     "localdevice switch switchname name device",
     "startport sourceport srcport fromport aport porta port1 localport switchport port", "label", "guid",
     "startdevicelocation startrack sourcerack rack"},
    {"enddevice destinationdevice destination dstdevice todevice to bdevice deviceb device2 znode "
     "remotedevice peername peerdevice peer host hostname",
     "endport destinationport dstport toport bport portb port2 zport remoteport peerport hostport adapter hca",
     "peerlabel", "peerguid", "enddevicelocation endrack destinationrack peerrack"},
}};
// clang-format on
// How they end, as in "Port Speed" and "Expected rate (Gb/s)".
constexpr std::string_view rate_headings = "gbps gbs mbps speed rate bandwidth bw";
constexpr std::string_view width_headings = "width lanes";

/// What people write where a port has no cable.
bool says_nothing(const std::string& cell) {
  constexpr std::array<std::string_view, 9> words{"",     "-",     "--",     "n/a", "#n/a",
                                                  "none", "spare", "unused", "tbd"};
  return std::ranges::any_of(words, [&](std::string_view word) { return equals_ignoring_case(cell, word); });
}

class PlanColumns {
 public:
  explicit PlanColumns(const Cells& heading) {
    std::vector<std::string> words;
    for (const std::string& cell : heading) {
      words.push_back(to_lower(cell));
      std::erase_if(words.back(), [](char c) { return std::isalnum(static_cast<unsigned char>(c)) == 0; });
    }
    for (size_t end = 0; end < 2; ++end) {
      for (size_t column = 0; column < plan_column_count; ++column) find(words, end, column);
    }
    rate_place_ = first_of(words, rate_headings);
    width_place_ = first_of(words, width_headings);
  }

  /// How many of the four that a plan needs it has.
  int needed_count() const {
    int count = 0;
    for (const auto& end : places_)
      count += (end[device_column] ? 1 : 0) + (end[port_column] || end[label_column] ? 1 : 0);
    return count;
  }
  void require_clear() const {
    for (size_t end = 0; end < 2; ++end) {
      const auto& places = places_[end];
      if (places[device_column] && (places[port_column] || places[label_column])) continue;
      throw UsageError(
          "no heading is known for the {} of each cable's {} end; a plan needs columns such as From, From "
          "Port, To and To Port",
          places[device_column] ? "port" : "device", end == 0 ? "first" : "second");
    }
    if (!doubled_.empty()) throw UsageError("two columns have the heading {}; rename one", excerpt(doubled_));
  }

  PlannedEnd end_in(const Cells& row, size_t end) const {
    const auto cell = [&](PlanColumn column) {
      const auto place = places_[end][column];
      std::string_view text = place && *place < row.size() ? trim(row[*place]) : "";
      // Our own CSV puts this mark before what a spreadsheet would take for a formula, and people before a
      // label.
      if (text.starts_with('\'')) text.remove_prefix(1);
      return std::string(trim(text));
    };
    const std::string port = cell(port_column);
    const std::string guid = cell(guid_column);
    return {cell(device_column), port.empty() ? cell(label_column) : port,
            to_lower(guid).starts_with("0x") ? parse_hex(guid) : std::nullopt, cell(rack_column)};
  }

  RateWords rate_in(const Cells& row) const {
    const auto cell = [&](std::optional<size_t> place) {
      const std::string text(place && *place < row.size() ? trim(row[*place]) : "");
      return says_nothing(text) ? "" : text;
    };
    return {cell(rate_place_), cell(width_place_)};
  }

 private:
  static std::optional<size_t> first_of(const std::vector<std::string>& words, std::string_view headings) {
    for (const std::string_view heading : split(headings, ' ')) {
      const auto fits = [&](const std::string& word) {
        return word.ends_with(heading) && word.ends_with("bandwidth") == (heading == "bandwidth");
      };
      if (const auto found = std::ranges::find_if(words, fits); found != words.end())
        return found - words.begin();
    }
    return std::nullopt;
  }

  void find(const std::vector<std::string>& words, size_t end, size_t column) {
    for (const std::string_view heading : split(plan_headings[end][column], ' ')) {
      const auto found = std::ranges::find(words, heading);
      if (found == words.end()) continue;
      const bool is_doubled = std::ranges::count(words, heading) > 1;
      if (is_doubled && column <= port_column) doubled_ = heading;
      if (!is_doubled || column <= port_column)
        places_[end][column] = static_cast<size_t>(found - words.begin());
      return;
    }
  }

  std::array<std::array<std::optional<size_t>, plan_column_count>, 2> places_;
  std::optional<size_t> rate_place_;
  std::optional<size_t> width_place_;
  std::string_view doubled_;
};

/// Three of the four columns make a heading, so that the message can say what it lacks.
constexpr int enough_for_a_heading = 3;

bool is_plan_heading(const Cells& row) {
  return row.size() >= enough_for_a_heading && PlanColumns(row).needed_count() >= enough_for_a_heading;
}

/// Only a heading has no digit where a port belongs, so other rows are spared the search for columns.
bool may_be_heading(const PlannedCable& row) {
  return (row.ends[0].port + row.ends[1].port).find_first_of("0123456789") == std::string::npos;
}

/// Two stray quotation marks make one cell of all that lies between them.
void require_one_row(const Cells& row, char separator, size_t width) {
  for (const std::string& cell : row) {
    if (cell.find('\n') != std::string::npos &&
        row.size() + static_cast<size_t>(std::ranges::count(cell, separator)) >= 2 * width - 1)
      throw UsageError("a quotation mark opens a cell that seems to take in the rows below it");
  }
}

/// A spreadsheet may be saved with a million such rows.
bool is_empty_row(std::string_view line) {
  return line.find_first_not_of(",;| \t") == std::string_view::npos;
}

/// Counting is far quicker than parsing, and holds nothing.
void require_few_rows(const InputFile& file, size_t earlier_rows) {
  constexpr size_t headings = 1;
  LineReader lines(file);
  size_t rows = earlier_rows;
  while (const auto text = lines.next()) {
    if (!is_empty_row(*text) && ++rows > Topology::most_ports + headings)
      throw lines.error("there are more rows than the limit of {}", with_commas(Topology::most_ports));
  }
}

}  // namespace

bool is_cable_plan(std::string_view text) {
  return find_heading(text, is_plan_heading).has_value();
}

void read_cable_plan(const InputFile& file, CablePlan& plan, const Warn& warn) {
  require_few_rows(file, plan.cables.size());
  plan.files.push_back(file.name);
  const size_t earlier_cables = plan.cables.size();
  std::optional<PlanColumns> columns;
  size_t width = 0;
  size_t skipped = 0;
  size_t first_skipped = 0;
  const char separator = find_heading(file.text, is_plan_heading).value_or(TableHeading()).separator;
  LineReader lines(file);
  Cells row;
  std::shared_ptr<const RateWords> last_rate;  // Most rows have the same.
  const auto take_row = [&](std::string_view text) {
    const size_t line = lines.number();
    read_row(lines, text, separator, row);
    if (columns) require_one_row(row, separator, width);
    PlannedCable cable{.line = {plan.files.size() - 1, line}};
    if (columns) cable.ends = {columns->end_in(row, 0), columns->end_in(row, 1)};
    // Files may have been joined, each with its own heading.
    if (may_be_heading(cable) && is_plan_heading(row)) {
      columns.emplace(row).require_clear();
      width = row.size();
      return;
    }
    if (!columns || std::ranges::all_of(row, [](const std::string& cell) { return trim(cell).empty(); }))
      return;
    const auto is_blank = [](const PlannedEnd& end) {
      return says_nothing(end.device) && says_nothing(end.port) && !end.guid;
    };
    if (row[0].starts_with('#') && row[0] == cable.ends[0].device) return;
    if (is_blank(cable.ends[0]) || is_blank(cable.ends[1])) {
      if (skipped++ == 0) first_skipped = line;
      return;
    }
    if (const RateWords words = columns->rate_in(row); words != RateWords()) {
      if (!last_rate || *last_rate != words) last_rate = std::make_shared<const RateWords>(words);
      cable.rate = last_rate;
    }
    plan.cables.push_back(std::move(cable));
  };
  while (const auto text = lines.next_untrimmed()) {
    if (!is_empty_row(*text)) lines.locate_errors([&] { take_row(*text); });
  }
  if (plan.cables.size() == earlier_cables)
    throw UsageError("{} has no row with both ends of a cable", file.name);
  if (skipped > 0)
    warn(fmt::format("{}: skipped {} without two ends; the first is line {}", file.name,
                     counted(skipped, "row"), first_skipped));
}

}  // namespace rdmakit
