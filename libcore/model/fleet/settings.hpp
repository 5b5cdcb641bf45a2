#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/value.hpp"
#include "model/host/host.hpp"

namespace rdmakit {

/// What a setting's value is taken from.
struct SettingSource {
  const HostDevice* device = nullptr;  ///< These two are null for the host as a whole.
  const HostPort* port = nullptr;
  /// Of a path in the host's tree: the trimmed text of a small file, and the target of a link.
  std::function<std::optional<std::string>(const std::string&)> file;
  std::function<std::optional<std::string>(const std::string&)> link;
  /// A variable as NCCL would see it. It is absent if that cannot be told.
  std::function<Value(std::string_view)> nccl;
  Value memlock;
};

/// How a setting stands between hosts of one type.
enum class Sameness {
  equal,
  unique,
  free,
  hardware,  ///< It decides the type.
  by_rail,   ///< Equal along a rail, but perhaps only within a rack.
};

/// All that snapshots and comparisons know of one setting.
struct Setting {
  std::string_view name;  ///< Its key in a snapshot. It never changes its meaning.
  Sameness sameness = Sameness::equal;
  std::string_view label;  ///< Stands before a value in a sentence.
  /// Absent if it was not read, or does not apply.
  Value (*read)(const SettingSource&, const Setting&) = nullptr;
  /// Whether a host that has `value` breaks or slows the jobs that it shares with others. Null for never.
  bool (*harms)(std::string_view value, std::string_view usual) = nullptr;
  std::string_view advice;  ///< Empty for the rule's own.
  bool is_number = false;
  /// It is compared only between ports that agree on this other one.
  std::string_view within;
  /// It follows from the order of the adapters, so it changes when one is lost.
  bool is_numbering = false;
  /// The host's own rules that know more of the same fault, separated by spaces.
  std::string_view told_better_by;
  /// The host's own rule that compares it between ports, and so knows less.
  std::string_view overrules;
};

std::span<const Setting> host_settings();
std::span<const Setting> port_settings();

/// A value as text for each row of one of those tables. It is empty where there is none.
using SettingValues = std::vector<std::string>;

/// The row of that name, or the table's size.
size_t setting_index(std::span<const Setting> table, std::string_view name);
/// As JSON gives it.
Value typed_value(const Setting& setting, std::string_view text);

}  // namespace rdmakit
