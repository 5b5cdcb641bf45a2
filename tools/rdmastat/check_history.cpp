#include "rdmastat/check_history.hpp"

#include <algorithm>
#include <set>

#include "analysis/host/baseline.hpp"
#include "base/humanize.hpp"

namespace rdmakit::rdmastat {

CheckHistory::CheckHistory(const std::string& path, StateFile::Use use, const PortSelection& selection,
                           const Output& output)
    : file_(path, baseline_kind, baseline_version, data_file_limit, use, baseline_patience) {
  const auto parse = [&](const InputFile& file) {
    HostState saved = parse_host_state(file);
    before_ = std::move(saved.baseline);
    book_ = std::move(saved.book);
  };
  has_before_ = file_.load(parse, output.warner());
  set_aside_unselected(selection);
}

void CheckHistory::note(const HostSnapshot& host) {
  now_ = baseline_of(host);
  note_losses(before_, now_);
}

std::optional<Seconds> CheckHistory::period() const {
  if (!has_before_ || rebooted_between(before_, now_)) return std::nullopt;
  return std::max<Seconds>(now_.time - before_.time, Seconds::zero());
}

std::string CheckHistory::scope() const {
  if (const auto compared = period())
    return fmt::format(", and errors in the last {}.", human_duration(*compared));
  return has_before_ ? ", and errors since it rebooted." : ", and errors since the boot.";
}

bool CheckHistory::is_fresh(WallTime now) const {
  constexpr Seconds timers_interval{65};
  return has_before_ && now >= before_.time && now - before_.time < timers_interval &&
         std::ranges::all_of(book_.faults, [](const Fault& fault) { return fault.closed && !fault.is_news; });
}

bool CheckHistory::is_worth_saving() const {
  const auto is_same = [](const BaselineEntry& then, const BaselineEntry& now) {
    return then.device == now.device && then.guid == now.guid && then.was_active >= now.was_active &&
           then.had_address >= now.had_address;
  };
  return !is_fresh(now_.time) || rebooted_between(before_, now_) ||
         !std::ranges::equal(before_.entries, now_.entries, is_same);
}

void CheckHistory::save() {
  carry_over_unread(before_, now_);
  for (BaselineEntry& entry : unselected_) entry.age += seconds_between(before_.time, now_.time).value_or(0);
  if (!rebooted_between(before_, now_))
    now_.entries.insert(now_.entries.end(), unselected_.begin(), unselected_.end());
  file_.save([&](JsonWriter& json) { write_host_state(json, now_, book_); });
}

void CheckHistory::set_aside_unselected(const PortSelection& selection) {
  auto& entries = before_.entries;
  std::set<std::string> devices;
  for (const BaselineEntry& entry : entries) {
    if (entry.port && selection.selects(entry.device, *entry.port)) devices.insert(entry.device);
  }
  const auto rest = std::stable_partition(entries.begin(), entries.end(), [&](const BaselineEntry& entry) {
    return entry.port ? selection.selects(entry.device, *entry.port) : devices.contains(entry.device);
  });
  unselected_.assign(rest, entries.end());
  for (BaselineEntry& entry : unselected_) entry.links = without_pauses(entry.links);
  entries.erase(rest, entries.end());
}

}  // namespace rdmakit::rdmastat
