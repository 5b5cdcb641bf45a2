#include "store/json_input.hpp"

#include <algorithm>
#include <istream>
#include <streambuf>

namespace rdmakit {
namespace {

constexpr size_t deepest_nesting = 32;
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

/// Builds the document, except for the rows. nlohmann's own filtering parser takes quadratic time on a
/// long array of objects.
class DocumentBuilder : public nlohmann::json_sax<Json> {
 public:
  DocumentBuilder(Json& document, TextCursor& cursor, std::string_view rows_key,
                  const JsonRowHandler& handle_row)
      : next_(&document), cursor_(cursor), rows_key_(rows_key), handle_row_(handle_row) {}

  bool null() override { return add_value(nullptr); }
  bool boolean(bool truth) override { return add_value(truth); }
  bool number_integer(int64_t number) override { return add_value(number); }
  bool number_unsigned(uint64_t number) override { return add_value(number); }
  bool number_float(double number, const std::string& /*text*/) override { return add_value(number); }
  bool string(std::string& text) override { return add_value(text); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(size_t /*size*/) override { return open(Json::object()); }
  bool start_array(size_t /*size*/) override { return open(Json::array()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(std::string& name) override {
    hold(name.size());
    if (open_.size() == 1) {
      in_rows_ = handle_row_ && name == rows_key_;
      held_before_rows_ = held_;
    }
    next_ = &(*open_.back())[name];
    return true;
  }
  bool parse_error(size_t /*position*/, const std::string& /*token*/, const Json::exception& error) override {
    if (cursor_.cut_short()) throw UsageError("a value is longer than the limit of 1 MiB");
    throw UsageError("bad JSON: {}", cause_of(error));
  }

 private:
  void hold(size_t text_size) {
    constexpr size_t typical_value_size = 64;
    cursor_.allow_next_token();
    held_ += 1 + text_size / typical_value_size;
    if (held_ > most_values_held)
      throw UsageError("there are more values than the limit of {}", most_values_held);
  }
  Json& place(Json value) {
    hold(value.is_string() ? value.get_ref<const std::string&>().size() : 0);
    if (!open_.empty() && open_.back()->is_array()) return open_.back()->emplace_back(std::move(value));
    return *next_ = std::move(value);
  }
  bool add_value(Json value) {
    place(std::move(value));
    return end_element();
  }
  bool open(Json container) {
    if (open_.size() == deepest_nesting)
      throw UsageError("nesting is deeper than the limit of {}", deepest_nesting);
    open_.push_back(&place(std::move(container)));
    return true;
  }
  bool close() {
    cursor_.allow_next_token();
    open_.pop_back();
    return end_element();
  }
  bool end_element() {
    if (in_rows_ && open_.size() == 2 && open_.back()->is_array()) {
      handle_row_(open_.back()->back());
      open_.back()->clear();
      held_ = held_before_rows_;
    }
    return true;
  }

  std::vector<Json*> open_;
  Json* next_;  ///< Where the next value goes, outside an array.
  TextCursor& cursor_;
  std::string_view rows_key_;
  const JsonRowHandler& handle_row_;
  bool in_rows_ = false;
  size_t held_ = 0;
  size_t held_before_rows_ = 0;
};

}  // namespace

Json parse_json(const InputFile& file, std::string_view rows_key, const JsonRowHandler& handle_row) {
  TextCursor cursor(file.text);
  std::istream stream(&cursor);
  Json document;
  DocumentBuilder builder(document, cursor, rows_key, handle_row);
  try {
    Json::sax_parse(stream, &builder);
    if (cursor.cut_short()) throw UsageError("there is more after the end of the JSON");
  } catch (const UsageError& error) {
    throw UsageError("{}:{}: {}", file.name, cursor.line(), error.what());
  } catch (const Json::exception& error) {
    throw UsageError("{}:{}: {}", file.name, cursor.line(), cause_of(error));
  }
  return document;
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
