#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "base/sink.hpp"
#include "base/value.hpp"

namespace rdmakit {

/// A label set, escaped once so that many samples can share it. Absent values are left out.
class Labels {
 public:
  Labels() = default;
  Labels(std::initializer_list<std::pair<std::string_view, Value>> labels);

  Labels& add(std::string_view name, const Value& value);
  Labels with(std::string_view name, const Value& value) const { return Labels(*this).add(name, value); }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

enum class MetricType { counter, gauge };
enum class MetricDialect { prometheus, openmetrics };

/// Streams metric families. The caller writes each family once, with all of its samples.
class MetricWriter {
 public:
  MetricWriter(Sink& sink, MetricDialect dialect) : sink_(sink), dialect_(dialect) {}

  /// `name` is the samples' name, with _total for a counter. A family without samples prints nothing.
  void family(std::string_view name, MetricType type, std::string_view help);
  /// An absent value prints nothing.
  void sample(const Labels& labels, const Value& value);
  /// A family with one sample and no labels.
  void gauge(std::string_view name, std::string_view help, const Value& value);
  void finish();

 private:
  Sink& sink_;
  MetricDialect dialect_;
  std::string name_;
  std::string pending_header_;
};

/// Any text as part of a metric name: "SwLinkUp,32" becomes "sw_link_up_32".
std::string to_metric_name(std::string_view text);

}  // namespace rdmakit
