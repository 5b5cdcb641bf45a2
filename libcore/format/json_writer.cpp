#include "format/json_writer.hpp"

#include <algorithm>
#include <cmath>

#include "base/unicode.hpp"

namespace rdmakit {

JsonWriter& JsonWriter::key(std::string_view name) {
  separate();
  write_string(name);
  sink_.write(": ");
  return *this;
}

void JsonWriter::value(const Value& datum) {
  separate();
  const auto* real = datum.get_if<double>();
  if (const auto* whole = datum.get_if<uint64_t>()) {
    sink_.write_number(*whole);
  } else if (const auto* text = datum.get_if<std::string>()) {
    write_string(*text);
  } else if (datum.absent() || (real != nullptr && !std::isfinite(*real))) {
    sink_.write("null");
  } else {
    sink_.write(datum.text());
  }
  after_value_ = true;
}

void JsonWriter::members(const NamedValues& fields) {
  for (const auto& [name, datum] : fields) member(name, datum);
}

void JsonWriter::separate() {
  if (after_value_) sink_.write(", ");
  after_value_ = false;
}

void JsonWriter::open(char bracket) {
  separate();
  sink_.write(bracket);
}

void JsonWriter::close(char bracket) {
  sink_.write(bracket);
  after_value_ = true;
}

void JsonWriter::write_string(std::string_view text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  sink_.write('"');
  for (;;) {
    const auto plain =
        static_cast<size_t>(std::find_if_not(text.begin(), text.end(), is_plain) - text.begin());
    sink_.write(text.substr(0, plain));
    text.remove_prefix(plain);
    if (text.empty()) break;
    const auto [code, length] = first_character(text);
    if (!code || is_control(*code)) {
      sink_.write(fmt::format("\\u{:04x}", static_cast<uint32_t>(code.value_or(0xfffd))));
    } else {
      if (length == 1) sink_.write('\\');
      sink_.write(text.substr(0, length));
    }
    text.remove_prefix(length);
  }
  sink_.write('"');
}

}  // namespace rdmakit
