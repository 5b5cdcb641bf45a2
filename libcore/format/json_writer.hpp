#pragma once

#include <string_view>

#include "base/sink.hpp"
#include "base/value.hpp"

namespace rdmakit {

/// Streams JSON on one line, without building a tree. Absent values and non-finite numbers are null.
class JsonWriter {
 public:
  explicit JsonWriter(Sink& sink) : sink_(sink) {}

  /// Names the value, object or array that follows.
  JsonWriter& key(std::string_view name);
  void value(const Value& datum);
  void member(std::string_view name, const Value& datum) { key(name).value(datum); }
  void members(const NamedValues& fields);

  template <class Body>
  void object(const Body& body) {
    open('{');
    body();
    close('}');
  }
  template <class Body>
  void array(const Body& body) {
    open('[');
    body();
    close(']');
  }
  /// An array with one object per item, whose members `write_members(item)` writes.
  template <class Items, class WriteMembers>
  void objects(const Items& items, const WriteMembers& write_members) {
    array([&] {
      for (const auto& item : items) object([&] { write_members(item); });
    });
  }
  template <class Items>
  void values(const Items& items) {
    array([&] {
      for (const auto& item : items) value(item);
    });
  }

 private:
  void separate();
  void open(char bracket);
  void close(char bracket);
  void write_string(std::string_view text);

  Sink& sink_;
  bool after_value_ = false;
};

}  // namespace rdmakit
