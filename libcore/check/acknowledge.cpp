#include "check/acknowledge.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"

namespace rdmakit {
namespace {

bool glob_names(std::string_view pattern, const std::string& name) {
  return !name.empty() && glob_matches(std::string(pattern), to_lower(name));
}

bool names_node(std::string_view name, const Place& place) {
  if (name.starts_with("0x") && place.guid() && parse_hex(name) == place.guid()) return true;
  if (!place.name().empty() && name_matches(std::string(name), to_lower(place.name()))) return true;
  // On a fabric, a device alone would name that rail of every host.
  const bool is_own_host = place.names().seen_from == Place::SeenFrom::host;
  if (is_own_host && glob_names(name, place.device())) return true;
  if (name.find('/') != std::string_view::npos) return false;  // Its end is a port, and no part of a domain.
  const NodeName words(name);
  // A host need not know its own domain.
  const std::string& domain = place.names().domain;
  const bool fits_domain = words.domain.empty() || glob_names(words.domain, domain) ||
                           (domain.empty() && place.names().seen_from != Place::SeenFrom::fabric);
  return fits_domain && glob_names(words.host, place.host()) &&
         (words.words == 1 || (words.words == 2 && glob_names(words.device, place.device())));
}

using Entries = std::set<const Acknowledgement*>;

/// Finds the entries that name a place. A hostlist may stand for very many names, so they are indexed.
class Matcher {
 public:
  explicit Matcher(const KnownFaults& known) {
    for (const Acknowledgement& entry : known.entries) {
      for (const std::string& name : entry.names) {
        const std::string start = start_of(name);
        by_start_.emplace(has_wildcard(start) || start.starts_with("0x") ? "" : start,
                          Name{to_lower(name), &entry});
      }
      for (const Place& place : known.look_up ? known.look_up(entry) : Places())
        looked_up_[{place.guid(), place.port()}].insert(&entry);
    }
  }

  /// In the order of their file.
  Entries naming(const Place& place) const {
    const auto found = looked_up_.find({place.guid(), place.port()});
    Entries entries = found != looked_up_.end() ? found->second : Entries();
    for (const std::string& start : std::set<std::string>{"", start_of(place.host()),
                                                          start_of(place.device()), start_of(place.name())}) {
      for (auto [name, last] = by_start_.equal_range(start); name != last; ++name) {
        if (names_place(name->second.text, place)) entries.insert(name->second.entry);
      }
    }
    return entries;
  }

 private:
  struct Name {
    std::string text;
    const Acknowledgement* entry;
  };

  static std::string start_of(std::string_view name) {
    return to_lower(name.substr(0, name.find_first_of(" ./")));
  }

  /// Those that any place may match are under the empty text.
  std::multimap<std::string, Name> by_start_;
  std::map<std::pair<std::optional<Guid>, std::optional<unsigned>>, Entries> looked_up_;
};

/// An entry that is edited is a new one.
std::string identity_of(const Acknowledgement& entry) {
  return fmt::format("{} {} {}", entry.selection, to_rfc3339(entry.expiry), entry.reason);
}

/// A lesser finding of a known kind is no news.
bool was_known(const Finding& finding, const AcknowledgementAge& age) {
  if (finding.part == nullptr || finding.part->status == FaultStatus::waiting) return true;
  const auto& parts = finding.fault->parts;
  const WallTime first_seen = std::ranges::min_element(parts, {}, &FaultPart::since)->since;
  // What a fault shows while its host shuts down is all part of its start.
  const WallTime start = first_seen + std::chrono::ceil<WallClock::duration>(finding.fault->patience);
  const WallTime latest = age.is_in_advance ? std::max(age.first_read, start) : age.first_read;
  return std::ranges::any_of(parts, [&](const FaultPart& part) {
    return part.kind == finding.part->kind && part.severity >= finding.part->severity &&
           part.known_since <= latest;
  });
}

/// The entries that name a finding, and whether together they name enough of it.
struct Naming {
  Finding* finding;
  Entries entries;
  bool is_enough;
};

using Ages = std::map<const Acknowledgement*, AcknowledgementAge>;

/// An entry that the book has not met was read now, or when its file was saved if that is known.
Ages note_ages(FaultBook& book, const KnownFaults& known, const std::vector<Naming>& namings) {
  std::map<std::string_view, const AcknowledgementAge*> kept;
  for (const AcknowledgementAge& age : book.acknowledgements) kept[age.entry] = &age;
  Ages ages;
  for (const Acknowledgement& entry : known.entries) {
    const std::string identity = identity_of(entry);
    ages[&entry] = kept.contains(identity)
                       ? *kept.at(identity)
                       : AcknowledgementAge{
                             identity, entry.saved.value_or(book.timeline.last.value_or(WallTime())), true};
  }
  for (const auto& [finding, entries, is_enough] : namings) {
    const FaultPart* part = finding->part;
    for (const Acknowledgement* entry : entries) {
      AcknowledgementAge& age = ages.at(entry);
      if (!kept.contains(age.entry) && part != nullptr && part->status == FaultStatus::open &&
          part->since <= age.first_read)
        age.is_in_advance = false;
    }
  }
  book.acknowledgements.clear();
  for (const auto& [entry, age] : ages) book.acknowledgements.push_back(age);
  return ages;
}

std::vector<Naming> name_findings(Findings& findings, const KnownFaults& known) {
  if (known.entries.empty()) return {};
  const Matcher matcher(known);
  const Entries for_all = known.host ? matcher.naming(*known.host) : Entries();
  std::vector<Naming> namings;
  for (Finding& finding : findings) {
    if (finding.severity == Severity::info && !known.covers_info) continue;
    const Cover cover = finding.rule->cover(finding);
    Entries naming = for_all;
    size_t covered = 0;
    for (const Place& place : cover.places) {
      const Entries entries = matcher.naming(place);
      naming.insert(entries.begin(), entries.end());
      if (!entries.empty()) ++covered;
    }
    if (!naming.empty())
      namings.push_back({&finding, std::move(naming), !for_all.empty() || covered >= cover.needed});
  }
  return namings;
}

}  // namespace

bool names_place(std::string_view name, const Place& place) {
  const size_t slash = name.rfind('/');
  return names_node(name, place) || (slash != std::string_view::npos && place.port() &&
                                     glob_names(name.substr(slash + 1), std::to_string(*place.port())) &&
                                     names_node(name.substr(0, slash), place));
}

void acknowledge(Findings& findings, const KnownFaults& known, FaultBook* book) {
  const std::vector<Naming> namings = name_findings(findings, known);
  const Ages ages = book != nullptr && !known.are_unreadable ? note_ages(*book, known, namings) : Ages();
  Entries used;
  for (const Naming& naming : namings) {
    used.insert(naming.entries.begin(), naming.entries.end());
    const auto covering = std::ranges::find_if(naming.entries, [&](const Acknowledgement* entry) {
      return ages.empty() || was_known(*naming.finding, ages.at(entry));
    });
    if (naming.is_enough && covering != naming.entries.end())
      naming.finding->acknowledged = (*covering)->reason;
  }
  for (Finding& finding : findings) {
    if (finding.part != nullptr && known.are_unreadable) finding.acknowledged = finding.part->acknowledged;
    if (finding.part != nullptr && finding.part->acknowledged != finding.acknowledged) {
      finding.part->acknowledged = finding.acknowledged;
      finding.fault->is_revised = finding.fault->is_news = true;
    }
    if (finding.acknowledged) finding.severity = Severity::info;
  }
  for (const Acknowledgement& entry : known.entries) {
    if (!used.contains(&entry) && known.on_unused) known.on_unused(entry);
  }
}

}  // namespace rdmakit
