#include "store/json_input.hpp"

#include <algorithm>
#include <iterator>

namespace rdmakit {
namespace {

constexpr size_t deepest_nesting = 32;
constexpr size_t most_values_held = 1'000'000;
constexpr size_t longest_token = mebibyte;

/// How far the parser has read. nlohmann tells that only for a syntax error, and limits no token's length.
struct Progress {
  explicit Progress(std::string_view whole) : text(whole) {}

  void end_token() { token_start = position; }
  size_t line() const {
    return 1 + static_cast<size_t>(std::count(text.data(), text.data() + position, '\n'));
  }

  std::string_view text;
  size_t position = 0;
  size_t token_start = 0;
};

/// The parser's input iterator. One without a `progress` is the end.
struct TextIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = ptrdiff_t;
  using pointer = const char*;
  using reference = char;

  char operator*() const { return progress->text[progress->position]; }
  TextIterator& operator++() {
    // The parser holds two copies of a token, so a huge one must end before it is whole.
    if (++progress->position - progress->token_start > longest_token)
      throw UsageError("a value is longer than the limit of 1 MiB");
    return *this;
  }
  bool operator==(const TextIterator& other) const { return at_end() == other.at_end(); }
  bool at_end() const { return progress == nullptr || progress->position == progress->text.size(); }

  Progress* progress = nullptr;
};

void run_parser(Progress& progress, nlohmann::json_sax<Json>& handler) {
  Json::sax_parse(TextIterator{&progress}, TextIterator{}, &handler);
}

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
  DocumentBuilder(Json& document, Progress& progress, std::string_view rows_key,
                  const JsonRowHandler& handle_row)
      : next_(&document), progress_(progress), rows_key_(rows_key), handle_row_(handle_row) {}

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
    throw UsageError("bad JSON: {}", cause_of(error));
  }

 private:
  void hold(size_t text_size) {
    constexpr size_t typical_value_size = 64;
    progress_.end_token();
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
    progress_.end_token();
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
  Progress& progress_;
  std::string_view rows_key_;
  const JsonRowHandler& handle_row_;
  bool in_rows_ = false;
  size_t held_ = 0;
  size_t held_before_rows_ = 0;
};

/// Keeps the wanted top-level members that are text or numbers, and stops when it has them all.
class MemberFinder : public nlohmann::json_sax<Json> {
 public:
  MemberFinder(Json& found, Progress& progress, const std::vector<std::string>& names)
      : found_(found), progress_(progress), names_(names) {}

  bool null() override { return true; }
  bool boolean(bool /*truth*/) override { return true; }
  bool number_integer(int64_t number) override { return take(number); }
  bool number_unsigned(uint64_t number) override { return take(number); }
  bool number_float(double number, const std::string& /*text*/) override { return take(number); }
  bool string(std::string& text) override { return take(text); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(size_t /*size*/) override { return ++depth_ <= deepest_nesting; }
  bool start_array(size_t /*size*/) override { return depth_ > 0 && ++depth_ <= deepest_nesting; }
  bool end_object() override { return --depth_ > 0; }
  bool end_array() override { return --depth_ > 0; }
  bool key(std::string& name) override {
    progress_.end_token();
    if (depth_ == 1) key_ = name;
    return true;
  }
  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    return false;
  }

 private:
  template <class T>
  bool take(const T& value) {
    progress_.end_token();
    if (depth_ == 1 && std::find(names_.begin(), names_.end(), key_) != names_.end()) found_[key_] = value;
    return found_.size() < names_.size();
  }

  Json& found_;
  Progress& progress_;
  const std::vector<std::string>& names_;
  size_t depth_ = 0;
  std::string key_;
};

}  // namespace

Json parse_json(const InputFile& file, std::string_view rows_key, const JsonRowHandler& handle_row) {
  Progress progress(file.text);
  Json document;
  DocumentBuilder builder(document, progress, rows_key, handle_row);
  try {
    run_parser(progress, builder);
  } catch (const UsageError& error) {
    throw UsageError("{}:{}: {}", file.name, progress.line(), error.what());
  } catch (const Json::exception& error) {
    throw UsageError("{}:{}: {}", file.name, progress.line(), cause_of(error));
  }
  return document;
}

Json peek_members(const InputFile& file, const std::vector<std::string>& names) {
  Progress progress(file.text);
  Json found = Json::object();
  MemberFinder finder(found, progress, names);
  try {
    run_parser(progress, finder);
  } catch (const UsageError&) {
    return found;  // A value past the limit ends the search, as other damage does.
  }
  return found;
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
