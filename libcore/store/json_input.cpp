#include "store/json_input.hpp"

#include <algorithm>

namespace rdmakit {
namespace {

/// nlohmann's message without its exception id, its position and its echo of the input.
std::string_view cause_of(const Json::exception& error) {
  std::string_view text = error.what();
  for (const std::string_view prefix_end : {"] ", " - "}) {
    if (const size_t at = text.find(prefix_end); at < 120) text.remove_prefix(at + prefix_end.size());
  }
  return text.substr(0, std::min<size_t>(text.find("; last read"), 200));
}

Json parse_or_locate(const InputFile& file, const Json::parser_callback_t& keeps) try {
  return Json::parse(file.text, keeps);
} catch (const Json::parse_error& error) {
  const std::string_view read = std::string_view(file.text).substr(0, error.byte);
  throw UsageError("{}:{}: bad JSON: {}", file.name, 1 + std::ranges::count(read, '\n'), cause_of(error));
} catch (const Json::exception& error) {
  throw UsageError("{}: bad JSON: {}", file.name, cause_of(error));
}

/// Keeps the wanted top-level members, and stops when it has them all.
class MemberFinder : public nlohmann::json_sax<Json> {
 public:
  MemberFinder(Json& found, const std::vector<std::string>& names) : found_(found), names_(names) {}

  /// Empty unless it has met damage.
  const std::string& error() const { return error_; }

  bool null() final { return take(nullptr); }
  bool boolean(bool truth) final { return take(truth); }
  bool number_integer(int64_t number) final { return take(number); }
  bool number_unsigned(uint64_t number) final { return take(number); }
  bool number_float(double number, const std::string& /*text*/) final { return take(number); }
  bool string(std::string& text) final { return take(text); }
  bool binary(binary_t& /*bytes*/) final { return false; }
  bool start_object(size_t /*size*/) final { return open(Json::value_t::object); }
  bool start_array(size_t /*size*/) final { return !open_.empty() && open(Json::value_t::array); }
  bool end_object() final { return close(); }
  bool end_array() final { return close(); }
  bool key(std::string& name) final {
    const bool is_wanted = open_.size() > 1 ? open_.back() != nullptr : std::ranges::count(names_, name) > 0;
    member_ = is_wanted ? &(*open_.back())[name] : nullptr;
    return true;
  }
  bool parse_error(size_t /*position*/, const std::string& /*token*/, const Json::exception& error) final {
    error_ = cause_of(error);
    return false;
  }

 private:
  /// Where the next value goes. Null if it is not wanted.
  Json* next_place() {
    Json* parent = open_.empty() ? nullptr : open_.back();
    return parent == nullptr ? nullptr : parent->is_array() ? &parent->emplace_back() : member_;
  }
  bool wants_more() const { return open_.size() != 1 || found_.size() < names_.size(); }

  template <class T>
  bool take(const T& value) {
    if (Json* place = next_place()) *place = value;
    return wants_more();
  }
  bool open(Json::value_t type) {
    Json* place = open_.empty() ? &found_ : next_place();
    if (place != nullptr) *place = Json(type);
    open_.push_back(place);
    return true;
  }
  bool close() {
    open_.pop_back();
    return !open_.empty() && wants_more();
  }

  Json& found_;
  const std::vector<std::string>& names_;
  std::vector<Json*> open_;  ///< The objects and arrays around the next value.
  Json* member_ = nullptr;
  std::string error_;
};

}  // namespace

Json parse_json(const InputFile& file) {
  return parse_or_locate(file, nullptr);
}

void require_valid_json(const InputFile& file) {
  parse_or_locate(file, [](int /*depth*/, Json::parse_event_t /*event*/, Json& /*value*/) { return false; });
}

Json parse_members(std::string_view text, const std::vector<std::string>& names) {
  Json found = Json::object();
  MemberFinder finder(found, names);
  Json::sax_parse(text.data(), text.data() + text.size(), &finder);
  if (!finder.error().empty()) throw UsageError("bad JSON: {}", finder.error());
  return found;
}

Json peek_members(const InputFile& file, const std::vector<std::string>& names) {
  Json found = Json::object();
  MemberFinder finder(found, names);
  Json::sax_parse(file.text.data(), file.text.data() + file.text.size(), &finder);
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

uint64_t required_unsigned(const Json& object, const char* name) {
  return as_unsigned(required_member(object, name), name);
}

const std::string& required_text(const Json& object, const char* name) {
  return as_text(required_member(object, name), name);
}

WallTime required_time(const Json& object, const char* name) {
  const auto time = parse_rfc3339(required_text(object, name));
  if (!time) throw UsageError("\"{}\" is not a time", name);
  return *time;
}

bool is_flag_set(const Json& object, const char* name) {
  const Json* flag = optional_member(object, name);
  if (flag != nullptr && !flag->is_boolean()) throw UsageError("\"{}\" is not true or false", name);
  return flag != nullptr && flag->get<bool>();
}

std::string optional_text(const Json& object, const char* name) {
  const Json* text = optional_member(object, name);
  return text != nullptr ? as_text(*text, name) : "";
}

const Json::array_t& optional_array(const Json& object, const char* name) {
  static const Json::array_t none;
  const Json* array = optional_member(object, name);
  if (array != nullptr && !array->is_array()) throw UsageError("\"{}\" is not an array", name);
  return array != nullptr ? array->get_ref<const Json::array_t&>() : none;
}

}  // namespace rdmakit
