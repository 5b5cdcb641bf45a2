#include "format/metric_writer.hpp"

#include <cctype>
#include <cmath>

#include "base/unicode.hpp"

namespace rdmakit {
namespace {

void append_escaped(std::string& out, std::string_view text, bool escape_quotes) {
  for (const char c : printable(text)) {
    if (c == '\\' || (c == '"' && escape_quotes)) out += '\\';
    out += c;
  }
}

}  // namespace

Labels::Labels(std::initializer_list<std::pair<std::string_view, Value>> labels) {
  for (const auto& [name, value] : labels) add(name, value);
}

Labels& Labels::add(std::string_view name, const Value& value) {
  if (value.absent()) return *this;
  if (!text_.empty()) text_ += ',';
  text_.append(name).append("=\"");
  append_escaped(text_, value.text(), true);
  text_ += '"';
  return *this;
}

void MetricWriter::family(std::string_view name, MetricType type, std::string_view help) {
  name_ = name;
  std::string_view type_name = type == MetricType::counter ? "counter" : "gauge";
  // No counter declaration suits both dialects: OpenMetrics names the family without _total, and has no
  // counter whose samples lack that suffix.
  const bool open = dialect_ == MetricDialect::openmetrics;
  if (open && type == MetricType::counter) {
    constexpr std::string_view suffix = "_total";
    if (name.ends_with(suffix)) {
      name.remove_suffix(suffix.size());
    } else {
      type_name = "unknown";
    }
  }
  pending_header_ = fmt::format("# HELP {} ", name);
  append_escaped(pending_header_, help, open);
  pending_header_ += fmt::format("\n# TYPE {} {}\n", name, type_name);
}

void MetricWriter::sample(const Labels& labels, const Value& value) {
  const auto* whole = value.get_if<uint64_t>();
  if (whole == nullptr && !std::isfinite(value.number().value_or(NAN))) return;
  sink_.write(pending_header_);
  pending_header_.clear();
  sink_.write(name_);
  if (!labels.text().empty()) {
    sink_.write('{');
    sink_.write(labels.text());
    sink_.write('}');
  }
  sink_.write(' ');
  if (whole != nullptr) {
    sink_.write_number(*whole);
  } else if (const auto* truth = value.get_if<bool>()) {
    sink_.write(*truth ? '1' : '0');
  } else {
    sink_.write(value.text());
  }
  sink_.write('\n');
}

void MetricWriter::gauge(std::string_view name, std::string_view help, const Value& value) {
  family(name, MetricType::gauge, help);
  sample({}, value);
}

void MetricWriter::finish() {
  if (dialect_ == MetricDialect::openmetrics) sink_.write("# EOF\n");
}

std::string to_metric_name(std::string_view text) {
  std::string name;
  unsigned char previous = 0;
  for (const char letter : text) {
    const auto c = static_cast<unsigned char>(letter);
    const bool kept = c < 0x80 && std::isalnum(c) != 0;
    const bool starts_word =
        std::isupper(c) != 0 && (std::islower(previous) != 0 || std::isdigit(previous) != 0);
    if ((!kept || starts_word) && !name.empty() && name.back() != '_') name += '_';
    if (kept) name += static_cast<char>(std::tolower(c));
    previous = c;
  }
  if (name.ends_with('_')) name.pop_back();
  return name;
}

}  // namespace rdmakit
