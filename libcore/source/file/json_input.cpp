#include "source/file/json_input.hpp"

#include <algorithm>
#include <istream>
#include <streambuf>

namespace rdmakit {
namespace {

constexpr int deepest_nesting = 32;
constexpr size_t most_values_held = 1'000'000;
constexpr size_t longest_token = mebibyte;

/// Serves text to the parser and knows how far it has got. It ends the input at a token so long that
/// the parser's copies of it could exhaust memory.
class TextCursor : public std::streambuf {
 public:
  explicit TextCursor(const std::string& text) : end_(text.data() + text.size()) {
    char* start = const_cast<char*>(text.data());  // A streambuf that is only read still wants char*.
    setg(start, start, start);
    allow_next_token();
  }

  void allow_next_token() {
    setg(eback(), gptr(), gptr() + std::min(longest_token, static_cast<size_t>(end_ - gptr())));
  }
  bool cut_short() const { return gptr() == egptr() && egptr() != end_; }
  size_t line() const { return 1 + static_cast<size_t>(std::count(eback(), gptr(), '\n')); }

 private:
  const char* end_;
};

/// nlohmann's message without its exception id, its position and its echo of the input.
std::string_view cause_of(const Json::exception& error) {
  std::string_view text = error.what();
  for (const std::string_view prefix_end : {"] ", " - "}) {
    if (const size_t at = text.find(prefix_end); at < 120) text.remove_prefix(at + prefix_end.size());
  }
  return text.substr(0, std::min<size_t>(text.find("; last read"), 200));
}

}  // namespace

Json parse_json(const InputFile& file, std::string_view rows_key, const JsonRowHandler& handle_row) {
  using Event = Json::parse_event_t;
  TextCursor cursor(file.text);
  bool in_rows = false;
  size_t held = 0;
  size_t held_before_rows = 0;
  const auto visit = [&](int depth, Event event, Json& parsed) {
    cursor.allow_next_token();
    if (depth > deepest_nesting) throw UsageError("nesting is deeper than the limit of {}", deepest_nesting);
    if (++held > most_values_held)
      throw UsageError("there are more values than the limit of {}", most_values_held);
    if (depth == 1 && event == Event::key) {
      in_rows = handle_row && parsed.get_ref<const std::string&>() == rows_key;
      held_before_rows = held;
    }
    const bool element_ends =
        event == Event::object_end || event == Event::array_end || event == Event::value;
    if (!in_rows || depth != 2 || !element_ends) return true;
    handle_row(parsed);
    held = held_before_rows;
    return false;
  };
  try {
    std::istream stream(&cursor);
    Json document = Json::parse(stream, visit);
    if (!cursor.cut_short()) return document;
  } catch (const UsageError& error) {
    throw UsageError("{}:{}: {}", file.name, cursor.line(), error.what());
  } catch (const Json::exception& error) {
    if (!cursor.cut_short())
      throw UsageError("{}:{}: bad JSON: {}", file.name, cursor.line(), cause_of(error));
  }
  throw UsageError("{}:{}: a value is longer than the limit of 1 MiB", file.name, cursor.line());
}

const Json* optional_member(const Json& object, const char* name) {
  if (!object.is_object()) throw UsageError("expected an object with \"{}\"", name);
  const auto found = object.find(name);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

const Json& required_member(const Json& object, const char* name) {
  const Json* member = optional_member(object, name);
  if (member == nullptr) throw UsageError("\"{}\" is missing", name);
  return *member;
}

uint64_t as_unsigned(const Json& value, std::string_view name, uint64_t most) {
  if (!value.is_number_unsigned() || value.get<uint64_t>() > most) {
    throw UsageError("\"{}\" is not a whole number from 0 to {}", name, most);
  }
  return value.get<uint64_t>();
}

const std::string& as_text(const Json& value, std::string_view name) {
  if (!value.is_string()) throw UsageError("\"{}\" is not text", name);
  return value.get_ref<const std::string&>();
}

}  // namespace rdmakit
