#include "store/json_input.hpp"

#include <algorithm>
#include <iterator>

namespace rdmakit {
namespace {

constexpr size_t deepest_nesting = 32;
constexpr size_t most_values_held = 1'000'000;
constexpr size_t longest_token = mebibyte;
constexpr size_t most_text_ahead = 256 * 1024;

size_t count_lines(std::string_view text) {
  size_t count = 0;
  for (size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) ++count;
  return count;
}

/// How far the parser has read. nlohmann tells that only for a syntax error, and limits no token's length.
class Progress {
 public:
  explicit Progress(const InputFile& file) : piece_(file.text), more_(file.more ? &file.more : nullptr) {}

  bool at_end() { return position_ == piece_.size() && !next_piece(); }
  char current() const { return piece_[position_]; }
  void advance() {
    ++position_;
    // The parser holds two copies of a token, so a huge one must end before it is whole.
    if (++token_length_ > longest_token) throw UsageError("a value is longer than the limit of 1 MiB");
  }
  void end_token() { token_length_ = 0; }
  size_t line() const { return 1 + lines_before_piece_ + count_lines(piece_.substr(0, position_)); }

  /// The parser never sees what is taken.
  void offer_text_ahead(const JsonRows& rows) {
    if (position_ < offered_) return;
    const std::string_view ahead = piece_.substr(position_, most_text_ahead);
    offered_ = position_ + ahead.size();
    position_ += rows.take_rows(ahead);
  }

 private:
  bool next_piece() {
    if (more_ == nullptr) return false;
    lines_before_piece_ += count_lines(piece_);
    piece_ = (*more_)();
    position_ = offered_ = 0;
    if (piece_.empty()) more_ = nullptr;
    return !piece_.empty();
  }

  std::string_view piece_;
  const NextPiece* more_;
  size_t position_ = 0;
  size_t offered_ = 0;
  size_t token_length_ = 0;
  size_t lines_before_piece_ = 0;
};

/// The parser's input iterator. One without a `progress` is the end.
struct TextIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = ptrdiff_t;
  using pointer = const char*;
  using reference = char;

  char operator*() const { return progress->current(); }
  TextIterator& operator++() {
    progress->advance();
    return *this;
  }
  bool operator==(const TextIterator& other) const { return at_end() == other.at_end(); }
  bool at_end() const { return progress == nullptr || progress->at_end(); }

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
  DocumentBuilder(Json& document, Progress& progress, const std::vector<JsonRows>& arrays)
      : next_(&document), progress_(progress), arrays_(arrays) {}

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
      const auto found = std::find_if(arrays_.begin(), arrays_.end(),
                                      [&](const JsonRows& rows) { return rows.key == name; });
      rows_ = found != arrays_.end() ? &*found : nullptr;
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
    if (rows_ != nullptr && open_.size() == 2 && open_.back()->is_array()) {
      const Json& row = open_.back()->back();
      rows_->handle_row(row);
      // After a number, the parser has already read one character more.
      if (rows_->take_rows && row.is_object()) progress_.offer_text_ahead(*rows_);
      open_.back()->clear();
      held_ = held_before_rows_;
    }
    return true;
  }

  std::vector<Json*> open_;
  Json* next_;  ///< Where the next value goes, outside an array.
  Progress& progress_;
  const std::vector<JsonRows>& arrays_;
  const JsonRows* rows_ = nullptr;  ///< Those that the current top-level member holds.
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

Json parse_json(const InputFile& file, const std::vector<JsonRows>& arrays) {
  Progress progress(file);
  Json document;
  DocumentBuilder builder(document, progress, arrays);
  try {
    run_parser(progress, builder);
  } catch (const UnreadableInput&) {
    throw;
  } catch (const UsageError& error) {
    throw UsageError("{}:{}: {}", file.name, progress.line(), error.what());
  } catch (const Json::exception& error) {
    throw UsageError("{}:{}: {}", file.name, progress.line(), cause_of(error));
  }
  return document;
}

Json peek_members(const InputFile& file, const std::vector<std::string>& names) {
  Progress progress(file);
  Json found = Json::object();
  MemberFinder finder(found, progress, names);
  try {
    run_parser(progress, finder);
  } catch (const UnreadableInput&) {
    throw;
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
