#include "check/acknowledge.hpp"

#include <map>
#include <set>

#include "base/text.hpp"

namespace rdmakit {
namespace {

bool glob_names(std::string_view pattern, const std::string& name) {
  return !name.empty() && glob_matches(std::string(pattern), to_lower(name));
}

/// The name is in lower case: HOST, HOST DEVICE, a GUID or a whole description.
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
  const bool fits_domain =
      words.domain.empty() || glob_names(words.domain, domain) || (domain.empty() && is_own_host);
  return fits_domain && glob_names(words.host, place.host()) &&
         (words.words == 1 || (words.words == 2 && glob_names(words.device, place.device())));
}

/// The same, or followed by /PORT.
bool names_place(std::string_view name, const Place& place) {
  const size_t slash = name.rfind('/');
  return names_node(name, place) || (slash != std::string_view::npos && place.port() &&
                                     glob_names(name.substr(slash + 1), std::to_string(*place.port())) &&
                                     names_node(name.substr(0, slash), place));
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

}  // namespace

void acknowledge(Findings& findings, const KnownFaults& known) {
  if (known.entries.empty()) return;
  const Matcher matcher(known);
  const Entries for_all = known.host ? matcher.naming(*known.host) : Entries();
  Entries used;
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
    used.insert(naming.begin(), naming.end());
    if (naming.empty() || (for_all.empty() && covered < cover.needed)) continue;
    finding.severity = Severity::info;
    finding.acknowledged = (*naming.begin())->reason;
  }
  for (const Acknowledgement& entry : known.entries) {
    if (!used.contains(&entry) && known.on_unused) known.on_unused(entry);
  }
}

}  // namespace rdmakit
