#include "source/settings/acknowledgements.hpp"

#include "base/hostlist.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

/// What may stand between the three parts, as a person types them or a spreadsheet saves them.
constexpr std::string_view between_parts = " \t,;|\"";

std::string_view without_separators(std::string_view text) {
  const size_t first = text.find_first_not_of(between_parts);
  return first == std::string_view::npos
             ? ""
             : text.substr(first, text.find_last_not_of(between_parts) - first + 1);
}

/// The date or time at the very start of `text`. Without a zone it is local, and a day lasts to its end.
std::optional<LeadingTime> leading_expiry(std::string_view text) {
  const std::string_view word = text.substr(0, text.find_first_of(between_parts));
  if (const auto exact = parse_rfc3339(word)) return LeadingTime{*exact, word.size()};
  return leading_local_time(text, between_parts, 24);
}

/// The expiry parts the line, so a hostlist and a reason may both hold commas and spaces.
std::optional<Acknowledgement> read_entry(std::string_view line) {
  for (size_t start = 1; start < line.size(); ++start) {
    const bool starts_word = between_parts.find(line[start - 1]) != std::string_view::npos &&
                             line[start] >= '0' && line[start] <= '9';
    const auto expiry = starts_word ? leading_expiry(line.substr(start)) : std::nullopt;
    if (!expiry) continue;
    const std::string selection(without_separators(line.substr(0, start)));
    const std::string reason(without_separators(line.substr(start + expiry->length)));
    if (reason.empty()) throw UsageError("give a reason after the expiry, such as a ticket's number");
    return Acknowledgement{selection, expand_hostlist(selection), expiry->time, reason};
  }
  return std::nullopt;
}

}  // namespace

std::vector<Acknowledgement> parse_acknowledgements(const InputFile& file, WallTime now, const Warn& warn) {
  std::vector<Acknowledgement> entries;
  size_t names = 0;
  bool in_heading = true;
  LineReader lines(file);
  while (const auto line = lines.next()) {
    const std::string_view text = without_separators(*line);
    if (text.empty() || text.starts_with('#')) continue;
    std::optional<Acknowledgement> entry;
    lines.locate_errors([&] { entry = read_entry(text); });
    // Titles and headings may come first. An entry with a mistake has digits, as nearly every host's name
    // does.
    if (!entry && in_heading && text.find_first_of("0123456789") == std::string_view::npos) {
      warn(fmt::format("{}: {} has no expiry, and was taken for a heading", lines.place(), excerpt(text)));
      continue;
    }
    if (!entry)
      throw lines.error(
          "{} has no expiry; write a hostlist, a date such as 2026-01-09 or 2026-01-09T18:00, and a reason",
          excerpt(text));
    in_heading = false;
    if ((names += entry->names.size()) > most_hostlist_names)
      throw lines.error("there are more names than the limit of {}", with_commas(most_hostlist_names));
    entry->origin = lines.place();
    if (entry->expiry > now) {
      entries.push_back(std::move(*entry));
    } else {
      warn(fmt::format("{}: the entry for {} has expired ({})", entry->origin, entry->selection,
                       entry->reason));
    }
  }
  return entries;
}

std::vector<Acknowledgement> load_acknowledgements(const std::string& path, const Warn& warn) {
  if (path.empty()) return {};
  return parse_acknowledgements(read_text_file(path, acknowledgements_limit), WallClock::now(), warn);
}

}  // namespace rdmakit
