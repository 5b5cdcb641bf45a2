#include "source/settings/acknowledgements.hpp"

#include <fnmatch.h>
#include <sys/stat.h>

#include "base/hostlist.hpp"
#include "base/line_reader.hpp"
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

/// Whether a reason seems to start with a piece of the expiry that was not understood.
bool starts_like_a_time(std::string_view reason) {
  const std::string word(reason.substr(0, reason.find_first_of(between_parts)));
  const auto matches = [&](const char* pattern) { return fnmatch(pattern, word.c_str(), FNM_EXTMATCH) == 0; };
  return matches("[0-9]?([0-9])@(:[0-9][0-9]*|[.h][0-9][0-9]|h|[AaPp][Mm])") ||
         matches("[+-][0-9]?([0-9])@(:[0-9][0-9]|[0-9][0-9])") || matches("@(+[0-9]?([0-9])|-0[0-9])") ||
         matches("@(UTC|GMT)?([+-]*)");
}

/// The same for words that mean something only after a time of day. A zone's name may stand for several
/// zones.
bool starts_like_a_zone(std::string_view reason) {
  const std::string word(reason.substr(0, reason.find_first_of(between_parts)));
  return fnmatch(
             "?([(])@([ap]m|[ap].m.|[ecmp]?([sd])t|[ce]e?(s)t|[bijk]st|a[ecw][sd]t|nz[sd]t|hkt|sgt|msk|"
             "@(africa|america|asia|atlantic|australia|canada|etc|europe|indian|pacific|us)/*)?([)])",
             word.c_str(), FNM_EXTMATCH | FNM_CASEFOLD) == 0 ||
         word == "WET" || word == "WEST";
}

/// The date or time at the very start of `text`. Without a zone it is local, and a day lasts to its end.
std::optional<LeadingTime> leading_expiry(std::string_view text) {
  constexpr size_t year_digits = 4;
  if (text.find_first_not_of("0123456789") != year_digits) return std::nullopt;
  const auto expiry = leading_time(text, std::chrono::hours(24));
  if (!expiry) return std::nullopt;
  const std::string_view written = text.substr(0, expiry->length);
  const std::string_view rest = text.substr(expiry->length);
  const std::string_view reason = without_separators(rest);
  const bool has_time_of_day = written.size() > std::string_view("2026-01-09").size();
  if ((!rest.empty() && between_parts.find(rest[0]) == std::string_view::npos) ||
      starts_like_a_time(reason) || (has_time_of_day && expiry->is_local && starts_like_a_zone(reason))) {
    throw UsageError(
        "the expiry {} seems to go on with {}; write a time such as 2026-01-09T18:00 or "
        "2026-01-09T18:00+01:00, "
        "or start the reason with another word",
        excerpt(written), excerpt(reason.substr(0, reason.find_first_of(between_parts))));
  }
  return expiry;
}

/// The expiry parts the line, so a hostlist and a reason may both hold commas and spaces.
std::optional<Acknowledgement> read_entry(std::string_view line) {
  for (size_t start = 1; start < line.size(); ++start) {
    const bool starts_word = between_parts.find(line[start - 1]) != std::string_view::npos;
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
  HostlistTally tally;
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
    lines.locate_errors([&] { tally.add(entry->names); });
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
  return parse_acknowledgements(read_text_file(path), WallClock::now(), warn);
}

std::vector<Acknowledgement> dated_by_file(std::vector<Acknowledgement> entries, const std::string& path) {
  if (struct stat status{}; ::stat(path.c_str(), &status) == 0) {
    const auto fraction = std::chrono::nanoseconds(status.st_mtim.tv_nsec);
    for (Acknowledgement& entry : entries) entry.saved = WallClock::from_time_t(status.st_mtime) + fraction;
  }
  return entries;
}

}  // namespace rdmakit
