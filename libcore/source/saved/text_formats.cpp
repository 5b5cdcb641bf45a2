#include "source/saved/text_formats.hpp"

#include "base/scanner.hpp"

#include <array>
#include <utility>

#include "base/text.hpp"
#include "source/saved/diags_messages.hpp"

namespace rdmakit {
namespace {

bool is_ibcheckerrors_line(std::string_view line) {
  Scanner scanner(line);
  return scanner.skip("#warn: counter") || scanner.skip("Error check on lid") ||
         scanner.skip("Port check lid") || scanner.skip("Node check lid") ||
         (scanner.skip("# Checking") && scanner.skip_past(": nodeguid"));
}

/// Its headings are those of the .cables file, with the device's number added.
bool is_ibdiagnet_pm_line(std::string_view line) {
  const size_t device = line.find(" Device=");
  return (is_ibdiagnet_cables_line(line) && device < line.find(" Port Name=")) ||
         line.starts_with("symbol_error_counter=");
}

constexpr std::array<TextFormat, 9> text_formats{{
    {"ibcheckerrors", is_ibcheckerrors_line, nullptr, FileSize::large, "the output of 'ibqueryerrors -r'"},
    {"ibdiagnet (.pm)", is_ibdiagnet_pm_line, nullptr, FileSize::large, "its folder or its .db_csv file"},
    {"ibqueryerrors", is_ibqueryerrors_line, ibqueryerrors_reader, FileSize::large},
    {"ibnetdiscover", is_ibnetdiscover_line, ibnetdiscover_reader},
    {"ibnetdiscover -p", is_ibnetdiscover_ports_line, ibnetdiscover_ports_reader},
    {"iblinkinfo", is_iblinkinfo_line, iblinkinfo_reader},
    {"ibdiagnet (.db_csv)", is_ibdiagnet_csv_line, ibdiagnet_csv_reader, FileSize::large},
    {"ibdiagnet (.cables)", is_ibdiagnet_cables_line, ibdiagnet_cables_reader, FileSize::large},
    {"ibdiagnet (.net_dump_ext)", is_ibdiagnet_rates_line, ibdiagnet_rates_reader, FileSize::large},
}};

const TextFormat* format_of_line(std::string_view line) {
  line = trim(line);
  for (const TextFormat& format : text_formats) {
    if (!line.empty() && format.is_typical(line)) return &format;
  }
  return nullptr;
}

/// Hands the lines of one host to one format's reader, and keeps count of the others.
class LineSorter {
 public:
  explicit LineSorter(const TextKind& kind) : kind_(kind), reader_(kind.format->make_reader()) {}

  void take(TextLine line, const std::string& hosts_in_heading);
  Sweep finish(const std::string& file);
  void warn_of_skipped_lines(const std::string& file, const Warn& warn) const;

 private:
  void read(TextLine line);
  void skip(const TextLine& line);
  UsageError several_hosts(std::string_view other) const;

  const TextKind& kind_;
  std::unique_ptr<TextReader> reader_;
  std::optional<std::string> heading_;  ///< The one above the first typical line.
  std::string interrupted_;
  size_t skipped_ = 0;
  size_t first_skipped_ = 0;
  const TextFormat* other_format_ = nullptr;
  size_t other_format_line_ = 0;
};

void LineSorter::take(TextLine line, const std::string& hosts_in_heading) {
  if (!kind_.host_prefix.empty()) {
    const auto [host, text] = split_host_prefix(line.text);
    if (host != kind_.host_prefix) return skip(line);
    line.text = text;
  }
  if (heading_ != hosts_in_heading && format_of_line(line.text) == kind_.format) {
    if (heading_) throw several_hosts(hosts_in_heading);
    heading_ = hosts_in_heading;
  }
  // With 2>&1, a warning lands wherever stdout's buffer last ended, even inside a word.
  const size_t warning = find_ibwarn(line.text);
  if (warning == std::string_view::npos && interrupted_.empty()) return read(line);
  interrupted_ += line.text.substr(0, warning);
  if (interrupted_.size() > LineReader::longest_line) throw UsageError("the line is too long");
  if (warning != std::string_view::npos) return read({line.text.substr(warning), line.number, line.is_cut});
  const std::string mended = std::exchange(interrupted_, {});
  read({mended, line.number, line.is_cut});
}

void LineSorter::read(TextLine line) {
  line.text = trim(line.text);
  if (!line.text.empty() && !reader_->read_line(line)) skip(line);
}

void LineSorter::skip(const TextLine& line) {
  if (trim(line.text).empty()) return;
  const TextFormat* format = format_of_line(line.text);
  const HostLine from = format != nullptr ? HostLine{{}, line.text} : split_host_prefix(line.text);
  if (!from.host.empty()) format = format_of_line(from.text);
  // Two hosts may see two fabrics, or one fabric at two times. Neither adds up to one sweep.
  if (format == kind_.format && from.host != kind_.host_prefix) throw several_hosts(from.host);
  if (format != nullptr && format != kind_.format && other_format_ == nullptr) {
    other_format_ = format;
    other_format_line_ = line.number;
  }
  if (skipped_++ == 0) first_skipped_ = line.number;
}

UsageError LineSorter::several_hosts(std::string_view other) const {
  const auto named = [](std::string_view host) {
    return host.empty() ? "one without a name" : excerpt(host);
  };
  return UsageError("this is the output of several hosts, {} and {}; keep the lines of one",
                    named(kind_.host_prefix.empty() ? heading_.value_or("") : kind_.host_prefix),
                    named(other));
}

Sweep LineSorter::finish(const std::string& file) {
  Sweep sweep = reader_->finish();
  if (other_format_ != nullptr) {
    sweep.gaps.push_back(
        {.reason = fmt::format(
             "{}:{}: the output of {} was not read; save each program's output in a file of its own", file,
             other_format_line_, other_format_->program)});
  }
  sweep.host = kind_.host_prefix;
  return sweep;
}

void LineSorter::warn_of_skipped_lines(const std::string& file, const Warn& warn) const {
  // The lines are not quoted, since a command line may hold a key.
  if (skipped_ > 0) {
    warn(fmt::format("{}: skipped {} that {} does not print; the first is line {}", file,
                     counted(skipped_, "line"), kind_.format->program, first_skipped_));
  }
}

}  // namespace

std::optional<TextKind> find_text_kind(const InputFile& file) {
  LineReader lines(file.name, file.text);
  TerminalText text(lines);
  while (const auto line = text.next()) {
    if (const TextFormat* format = format_of_line(line->text)) return TextKind{format, {}, line->number};
    const auto [host, rest] = split_host_prefix(line->text);
    if (const TextFormat* format = host.empty() ? nullptr : format_of_line(rest))
      return TextKind{format, std::string(host), line->number};
  }
  return std::nullopt;
}

UsageError unknown_text_error(const InputFile& file) {
  LineReader lines(file.name, file.text);
  TerminalText text(lines);
  while (const auto line = text.next()) {
    const size_t error = line->text.find(": iberror");
    if (error == std::string_view::npos) continue;
    const std::string_view message = line->text.substr(line->text.rfind(' ', error) + 1);
    return lines.error("{} had failed: {}", message.substr(0, message.find(':')), excerpt(message));
  }
  std::vector<std::string> programs;
  programs.reserve(text_formats.size());
  for (const TextFormat& format : text_formats) {
    if (format.make_reader != nullptr) programs.emplace_back(format.program);
  }
  return UsageError(
      "{}:1: this is not a snapshot from 'ibfabricerr sweep --json', nor a cable plan with headings such as "
      "'From,From Port,To,To Port', nor the "
      "output of any of: {}",
      file.name, join(programs, ", "));
}

Sweep read_saved_text(const InputFile& file, const TextKind& kind, const Warn& warn) {
  if (kind.format->make_reader == nullptr) {
    throw UsageError("{}:{}: this is the output of {}, which does not say where the cables lead; give {}",
                     file.name, kind.line, kind.format->program, kind.format->save_instead);
  }
  LineReader lines(file);
  TerminalText text(lines);
  LineSorter sorter(kind);
  while (const auto line = text.next())
    lines.locate_errors([&] { sorter.take(*line, text.hosts_in_heading()); });
  Sweep sweep = lines.locate_errors([&] { return sorter.finish(file.name); });
  sorter.warn_of_skipped_lines(file.name, warn);
  return sweep;
}

}  // namespace rdmakit
