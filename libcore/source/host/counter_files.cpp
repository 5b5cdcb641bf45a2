#include "source/host/counter_files.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "model/host/catalogue.hpp"
#include "source/host/sysfs_text.hpp"

namespace rdmakit {
namespace {

/// Reads the files of one directory until it keeps failing. A failed read may cost a firmware command and
/// a line in the kernel log.
class CounterFileReader {
 public:
  CounterFileReader(const Directory& directory, CounterGroup group, const CounterOwner& owner,
                    Counters& counters, Problems& problems)
      : directory_(directory), group_(group), owner_(owner), counters_(counters), problems_(problems) {}

  /// Files that one query serves, and that so tend to fail together. Each batch gets at least one try.
  void read_batch(const std::vector<std::string>& names) {
    bool any_answered = false;
    for (const std::string& name : names) {
      const FileText file = directory_.read(name);
      if (file) {
        any_answered = true;
        failures_in_a_row_ = 0;
        gave_up_ = false;
        accept(name, file.text);
      } else if (++failures_in_a_row_ < (any_answered ? patience_once_answered : patience)) {
        note_missed(name);
        complain(fmt::format("cannot read {}/{}: {}", directory_of(group_), name, errno_text(file.error)));
      } else {
        for (auto rest = std::find(names.begin(), names.end(), name); rest != names.end(); ++rest)
          note_missed(*rest);
        return give_up(file.error);
      }
    }
  }

  bool missed_errors() const { return missed_errors_; }

 private:
  static constexpr size_t patience = 3;
  static constexpr size_t patience_once_answered = 8;

  void note_missed(const std::string& name) {
    const CounterInfo* info = describe_counter(group_, name);
    missed_errors_ = missed_errors_ || (info != nullptr && is_error(info->symptom));
  }

  void accept(const std::string& name, std::string_view text) {
    if (const auto value = parse_counter_text(text)) {
      if (auto counter = make_counter(owner_.driver, group_, name, *value)) {
        counters_.push_back(std::move(*counter));
      }
      return;
    }
    note_missed(name);
    if (!says_not_available(text)) {
      complain(fmt::format("cannot understand {}/{}: {}", directory_of(group_), name, excerpt(trim(text))));
    }
  }

  /// One problem takes the place of those for the failures that led here.
  void give_up(int error) {
    if (std::exchange(gave_up_, true)) return;
    problems_.resize(problems_.size() - (failures_in_a_row_ - 1));
    complain(fmt::format("reads in {}/ keep failing ({}), so some of its files were not tried",
                         directory_of(group_), errno_text(error)));
  }

  void complain(std::string_view what) {
    problems_.push_back(host_problem(owner_.device, owner_.port, what));
  }

  const Directory& directory_;
  CounterGroup group_;
  const CounterOwner& owner_;
  Counters& counters_;
  Problems& problems_;
  size_t failures_in_a_row_ = 0;
  bool gave_up_ = false;
  bool missed_errors_ = false;
};

/// Traffic comes from another query than errors do, and a restricted function may answer only that one.
bool is_traffic_file(CounterGroup group, const std::string& name) {
  const auto counter = group == CounterGroup::standard ? standard_counter(group, name) : std::nullopt;
  return counter && describe(*counter).info.symptom == Symptom::none;
}

}  // namespace

GroupReading read_counter_group(const Directory& directory, CounterGroup group, const CounterOwner& owner,
                                const CounterFilter& wanted, Counters& counters, Problems& problems) {
  const Directory files = directory.open(std::string(directory_of(group)));
  if (files.missing()) return GroupReading::absent;
  if (!files) {
    problems.push_back(
        host_problem(owner.device, owner.port,
                     fmt::format("cannot list {}/: {}", directory_of(group), errno_text(files.error()))));
  }
  std::vector<std::string> traffic;
  std::vector<std::string> others;
  for (std::string& name : files.list()) {
    if (wanted(group, name)) (is_traffic_file(group, name) ? traffic : others).push_back(std::move(name));
  }
  counters.reserve(counters.size() + traffic.size() + others.size());
  const auto first = static_cast<ptrdiff_t>(counters.size());
  CounterFileReader reader(files, group, owner, counters, problems);
  reader.read_batch(others);
  const auto middle = static_cast<ptrdiff_t>(counters.size());
  reader.read_batch(traffic);
  std::inplace_merge(counters.begin() + first, counters.begin() + middle, counters.end(),
                     [](const Counter& a, const Counter& b) { return natural_less(a.name, b.name); });
  return !files || reader.missed_errors() ? GroupReading::errors_missed : GroupReading::read;
}

}  // namespace rdmakit
