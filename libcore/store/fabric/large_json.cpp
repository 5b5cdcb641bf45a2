#include "store/fabric/large_json.hpp"

#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <future>
#include <span>

#include "store/json_input.hpp"

// simdjson's On Demand parser goes through a file once, and only forwards. So each row is copied into a
// JsonValue, whose members can be asked for in any order.
namespace rdmakit {
namespace {

namespace ondemand = simdjson::ondemand;

/// Unescaped copies of all keys would take half the file's size again, so only one with an escape gets one.
std::string_view key_of(ondemand::field& field) {
  const char* start = field.key().raw();
  const char* end = start + std::strcspn(start, "\"\\");
  return *end == '"' ? std::string_view(start, end) : field.unescaped_key().value();
}

/// It reuses the memory that `copy` has from the row before.
void copy_value(ondemand::value value, JsonValue& copy, size_t depth) {
  constexpr size_t deepest_nesting = 32;
  size_t count = 0;
  const auto next_child = [&]() -> JsonValue& {
    if (count == copy.children.size()) copy.children.emplace_back();
    return copy.children[count++];
  };
  const ondemand::json_type type = value.type();
  if (type == ondemand::json_type::number) {
    const bool is_whole = value.get(copy.integer) == simdjson::SUCCESS;
    if (!is_whole) copy.integer = std::bit_cast<uint64_t>(value.get_double().value());
    copy.type = is_whole ? JsonType::whole_number : JsonType::other_number;
  } else if (type == ondemand::json_type::string) {
    copy.type = JsonType::text;
    copy.string = value.get_string();
  } else if (type == ondemand::json_type::boolean) {
    copy.type = JsonType::truth;
    copy.integer = value.get_bool().value() ? 1 : 0;
  } else if (type != ondemand::json_type::array && type != ondemand::json_type::object) {
    if (!value.is_null()) throw simdjson::simdjson_error(simdjson::N_ATOM_ERROR);
    copy.type = JsonType::null;
  } else if (depth == deepest_nesting) {
    throw UsageError("nesting is deeper than the limit of {}", deepest_nesting);
  } else if (type == ondemand::json_type::array) {
    copy.type = JsonType::array;
    for (auto element : value.get_array()) copy_value(element.value(), next_child(), depth + 1);
  } else {
    copy.type = JsonType::object;
    for (ondemand::field field : value.get_object()) {
      JsonValue& member = next_child();
      member.key = key_of(field);
      copy_value(field.value(), member, depth + 1);
    }
  }
  copy.children.resize(count);
}

struct Batch {
  /// Few enough to stay in the processor's cache.
  static constexpr size_t capacity = 256;

  struct Row {
    const char* place = nullptr;
    JsonValue value;
    std::exception_ptr error;  ///< It is thrown in the row's turn, so that the first fault is the one told.
  };

  std::vector<Row> rows = std::vector<Row>(capacity);
  size_t count = 0;
};

/// Copying rows takes as long as reading them, so the next batch is copied on another core meanwhile.
void read_rows(ondemand::array array, const ObjectReader& read_row, const char*& place) {
  auto next = array.begin();
  auto fill = [&, latest = place](Batch& batch) mutable {
    for (batch.count = 0; batch.count < Batch::capacity && next != array.end(); ++next) {
      Batch::Row& row = batch.rows[batch.count++];
      try {
        row.place = latest;
        ondemand::value element = *next;
        row.place = latest = element.raw_json_token().data();
        copy_value(element, row.value, 2);
      } catch (...) {
        row.error = std::current_exception();
        return;
      }
    }
  };
  Batch current;
  Batch following;
  for (fill(current); current.count > 0; std::swap(current, following)) {
    following.count = 0;
    std::future<void> filling;
    if (current.count == Batch::capacity && !current.rows.back().error)
      filling = std::async(std::ref(fill), std::ref(following));
    for (const Batch::Row& row : std::span(current.rows).first(current.count)) {
      place = row.place;
      if (row.error) std::rethrow_exception(row.error);
      read_row(row.value);
    }
    if (filling.valid()) filling.get();
  }
}

/// Keeps `place` at the start of what it is reading, for an error's line.
void read_document(ondemand::document& document, const std::vector<LargeArray>& arrays, JsonValue& head,
                   const char*& place) {
  for (ondemand::field field : document.get_object()) {
    place = field.key().raw();
    JsonValue& member = head.children.emplace_back(JsonValue{key_of(field), JsonType::array});
    const auto large = std::ranges::find(arrays, member.key, &LargeArray::key);
    if (large == arrays.end() || field.value().type() != ondemand::json_type::array) {
      copy_value(field.value(), member, 1);
      continue;
    }
    read_rows(field.value().get_array(), large->read_row, place);
  }
  if (document.current_location().error() == simdjson::SUCCESS)
    throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
}

}  // namespace

void read_large_json(const InputFile& file, const std::vector<LargeArray>& arrays,
                     const ObjectReader& read_head) {
  // The parser reads a little past the end. A file from read_text_file() has room for that.
  const bool has_room = file.text.capacity() >= file.text.size() + simdjson::SIMDJSON_PADDING;
  const std::string padded = has_room ? "" : file.text + std::string(simdjson::SIMDJSON_PADDING, ' ');
  const char* const start = has_room ? file.text.data() : padded.data();
  const size_t length = file.text.find_last_not_of('\0') + 1;  // A copy may have been padded to whole blocks.
  const char* place = start;
  try {
    ondemand::parser parser;
    ondemand::document document = parser.iterate(start, length, length + simdjson::SIMDJSON_PADDING);
    JsonValue head{.type = JsonType::object};
    read_document(document, arrays, head, place);
    place = start;
    read_head(head);
  } catch (const UsageError& error) {
    throw UsageError("{}:{}: {}", file.name, 1 + std::count(start, place, '\n'), error.what());
  } catch (const simdjson::simdjson_error& error) {
    if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
    require_valid_json(file);  // simdjson finds most faults before it knows of any place.
    throw UsageError("{}:{}: bad JSON: {}", file.name, 1 + std::count(start, place, '\n'), error.what());
  }
}

}  // namespace rdmakit
