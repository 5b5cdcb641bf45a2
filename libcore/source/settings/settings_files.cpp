#include "source/settings/settings_files.hpp"

#include "base/line_reader.hpp"
#include "base/scanner.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

std::string_view before_comment(std::string_view text) {
  return trim(text.substr(0, text.find('#')));
}

std::string_view mapped_name(std::string_view text) {
  // Word processors curl quotation marks.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 2> quotes{
      {{"\"", "\""}, {"\u201c", "\u201d"}}};
  for (const auto& [open, close] : quotes) {
    if (!text.starts_with(open)) continue;
    const size_t end = text.find(close, open.size());
    if (end == std::string_view::npos) throw UsageError("the name has no closing quotation mark");
    if (!before_comment(text.substr(end + close.size())).empty())
      throw UsageError("there is text after the name");
    return trim(text.substr(open.size(), end - open.size()));
  }
  return before_comment(text);
}

void read_name(NameMap& names, std::string_view line) {
  const std::string_view first = line.substr(0, line.find_first_of(" \t\""));
  // Sixteen digits are a GUID as ibnetdiscover writes it in node IDs.
  const auto guid = first.size() == 16 ? parse_hex(first) : parse_unsigned(first);
  if (!guid) throw UsageError("{} is not a GUID; write 0x0002c90300001234 \"name\"", excerpt(first));
  const std::string_view name = mapped_name(trim(line.substr(first.size())));
  if (name.empty()) throw UsageError("the GUID has no name");
  names.emplace(*guid, name);
}

double seconds_in(std::string_view unit) {
  constexpr std::array<std::pair<std::string_view, double>, 9> units{{{"s", 1},
                                                                      {"sec", 1},
                                                                      {"second", 1},
                                                                      {"m", 60},
                                                                      {"min", 60},
                                                                      {"h", 3600},
                                                                      {"hour", 3600},
                                                                      {"d", 86400},
                                                                      {"day", 86400}}};
  for (const auto& [name, seconds] : units) {
    if (equals_ignoring_case(unit, name)) return seconds;
  }
  throw UsageError("{} is not a unit of time; use s, min, h or d", excerpt(unit));
}

void read_threshold(Thresholds& thresholds, std::string_view line) {
  const size_t equals = line.find('=');
  if (equals == std::string_view::npos)
    throw UsageError("{} has no '='; write SymbolErrorCounter=10", excerpt(line));
  Threshold& threshold = thresholds[counter_named(trim(line.substr(0, equals)))];
  const std::string_view value = trim(line.substr(equals + 1));
  if (const size_t slash = value.find('/'); slash != std::string_view::npos) {
    const auto count = parse_real(trim(value.substr(0, slash)));
    if (!count || *count < 0) throw UsageError("{} is not a rate such as 120/h", excerpt(value));
    threshold.per_second = *count / seconds_in(trim(value.substr(slash + 1)));
    return;
  }
  // ibqueryerrors reads C's integers, in which a leading 0 means octal.
  const bool octal = value.size() > 1 && value[0] == '0' && value[1] != 'x' && value[1] != 'X';
  threshold.count = octal ? parse_integer(value, 8) : parse_unsigned(value);
  if (!threshold.count) throw UsageError("{} is not a whole number or a rate such as 120/h", excerpt(value));
}

}  // namespace

PortCounter counter_named(std::string_view name) {
  if (const auto counter = find_port_counter(name)) return *counter;
  std::vector<std::string> names;
  for (const PortCounterInfo& counter : port_counters()) names.emplace_back(counter.info.name);
  const auto guess = closest_match(name, names);
  throw UsageError("there is no counter {}; {}", excerpt(name),
                   guess ? fmt::format("did you mean {}?", *guess) : "the names are perfquery's");
}

NameMap parse_name_map(const InputFile& file, const Warn& warn) {
  constexpr size_t most_warnings = 10;
  constexpr size_t most_bad_lines = 10'000;
  NameMap names;
  std::vector<std::string> faults;
  size_t bad_lines = 0;
  LineReader lines(file);
  while (const auto line = lines.next()) {
    try {
      if (!line->starts_with('#')) read_name(names, *line);
    } catch (const UsageError& cause) {
      if (++bad_lines <= most_warnings) faults.emplace_back(lines.error("{}", cause.what()).what());
      if (bad_lines > most_bad_lines)
        throw UsageError("{}; more lines are bad than the limit of {}", faults[0],
                         with_commas(most_bad_lines));
    }
  }
  if (names.empty() && !faults.empty()) throw UsageError("{}", faults[0]);
  for (const std::string& fault : faults) warn(fault + "; going on without this line");
  if (bad_lines > most_warnings)
    warn(fmt::format("{}: going on without {}", file.name,
                     counted(bad_lines - most_warnings, "more bad line")));
  return names;
}

Thresholds parse_thresholds(const InputFile& file) {
  Thresholds thresholds;
  LineReader lines(file);
  while (const auto line = lines.next()) {
    if (!line->starts_with('#'))
      lines.locate_errors([&] { read_threshold(thresholds, before_comment(*line)); });
  }
  return thresholds;
}

}  // namespace rdmakit
