#pragma once

#include <optional>
#include <type_traits>
#include <unordered_map>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "store/history/sheet.hpp"

// Values as cells of a sheet. One function lists a record's members to either a writer or a reader, so the
// two cannot disagree.
namespace rdmakit {

/// A run of columns in one row. With a base, each cell holds its difference from the cell at the same place
/// there.
struct CellPlace {
  size_t row = 0;
  size_t column = 0;
  std::optional<size_t> base;
};

class TextIds {
 public:
  explicit TextIds(std::vector<std::string>& texts) : texts_(texts) {
    for (const std::string& text : texts) ids_.emplace(text, ids_.size() + 1);
  }
  uint64_t of(const std::string& text) {
    if (text.empty()) return 0;
    const auto [entry, is_new] = ids_.try_emplace(text, texts_.size() + 1);
    if (is_new) texts_.push_back(text);
    return entry->second;
  }

 private:
  std::vector<std::string>& texts_;
  std::unordered_map<std::string, uint64_t> ids_;
};

class CellWriter {
 public:
  CellWriter(Grid& grid, TextIds& texts, CellPlace place) : grid_(grid), texts_(texts), place_(place) {}

  template <class... Members>
  void operator()(const Members&... members) {
    (put(members), ...);
  }
  /// An enumerator, by its number. `last` is the highest that there is.
  template <class Enum>
  void code(const Enum& value, Enum /*last*/) {
    put(static_cast<uint64_t>(value));
  }
  template <class Enum>
  void code(const std::optional<Enum>& value, Enum /*last*/) {
    put(value ? static_cast<uint64_t>(*value) + 1 : 0);
  }

 private:
  void put(uint64_t value) {
    if (place_.base) value -= grid_.at((*place_.base)++, place_.row);
    grid_.set(place_.column++, place_.row, value);
  }
  void put(const std::string& text) { put(texts_.of(text)); }
  void put(WallTime time) { put(static_cast<uint64_t>(to_unix_ms(time))); }
  template <class Inner>
  void put(const std::optional<Inner>& maybe) {
    put(maybe.has_value());
    maybe ? put(*maybe) : put(uint64_t{0});
  }

  Grid& grid_;
  TextIds& texts_;
  CellPlace place_;
};

/// Throws UsageError for a cell that its member cannot hold.
class CellReader {
 public:
  CellReader(const Grid& grid, const std::vector<std::string>& texts, CellPlace place)
      : grid_(grid), texts_(texts), place_(place) {}

  template <class... Members>
  void operator()(Members&... members) {
    (get(members), ...);
  }
  template <class Enum>
  void code(Enum& value, Enum last) {
    value = static_cast<Enum>(next(static_cast<uint64_t>(last)));
  }
  template <class Enum>
  void code(std::optional<Enum>& value, Enum last) {
    const uint64_t cell = next(static_cast<uint64_t>(last) + 1);
    value = cell != 0 ? std::optional(static_cast<Enum>(cell - 1)) : std::nullopt;
  }

 private:
  uint64_t next(uint64_t most = UINT64_MAX) {
    uint64_t value = grid_.at(place_.column++, place_.row);
    if (place_.base) value += grid_.at((*place_.base)++, place_.row);
    if (value > most) throw UsageError("a cell holds {} where the limit is {}", value, most);
    return value;
  }
  template <std::unsigned_integral Number>
  void get(Number& number) {
    number = static_cast<Number>(next(std::numeric_limits<Number>::max()));
  }
  void get(std::string& text) {
    const uint64_t id = next(texts_.size());
    text = id != 0 ? texts_[id - 1] : "";
  }
  void get(WallTime& time) {
    const auto found = from_unix_ms(static_cast<int64_t>(next()));
    if (!found) throw UsageError("a cell holds an impossible time");
    time = *found;
  }
  template <class Inner>
  void get(std::optional<Inner>& maybe) {
    maybe.reset();
    if (next(1) != 0) return get(maybe.emplace());
    next();
  }

  const Grid& grid_;
  const std::vector<std::string>& texts_;
  CellPlace place_;
};

}  // namespace rdmakit
