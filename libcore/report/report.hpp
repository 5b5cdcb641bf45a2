#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "format/fields.hpp"
#include "format/json_writer.hpp"
#include "format/metric_writer.hpp"
#include "format/page.hpp"
#include "model/problem.hpp"

namespace rdmakit {

/// The host and time of a report that states none of its own.
struct Origin {
  std::string host;
  WallTime time;
  std::string tool;
};

/// What a command has to say, in every format. Only the part that the chosen format needs is called.
/// The functions may refer to the snapshot that the report was made from, which must outlive it.
struct Report {
  /// For tables and CSV.
  std::function<Table()> table;
  /// Optional: replaces the table unless the user chose columns, order or no headings.
  std::function<void(Page&)> prose;
  /// Optional: comes before the table, where prose would replace it.
  std::function<void(Page&)> summary;
  /// Optional: for a timer's log, in the place of the prose. It has only what has changed.
  std::function<void(Page&)> news;
  /// Optional: the table in pieces, for one that may be too long to hold. It cannot be sorted.
  std::function<void(const std::function<void(const Table&)>&)> table_pieces;
  /// The members that follow the common head of the JSON object.
  std::function<void(JsonWriter&)> json;
  /// Every family but the scrape gauges.
  std::function<void(MetricWriter&)> metrics;
  /// For the commands that offer these formats: a drawing for Graphviz, Slurm's topology.conf, and a web
  /// page.
  std::function<void(Sink&)> dot;
  std::function<void(Sink&)> slurm;
  std::function<void(Sink&, const Report&, const Origin&)> html;

  Problems problems;
  /// Remarks that follow a table, on stderr.
  std::vector<std::string> notes;
  /// A check found something of severity warning or critical.
  bool failed_check = false;
  /// What could not be read does not change the exit code.
  bool passes_if_incomplete = false;
  /// The prose ends with a check's verdict.
  bool is_verdict = false;

  /// Where and when the data was read, if not here and now.
  std::optional<std::string> host;
  std::optional<WallTime> time;
};

/// The JSON format's version. Keys may be added within a version, never renamed or dropped.
constexpr int json_schema = 1;

/// The whole JSON object: the common head, then the report's own members.
void write_json(Sink& sink, const Report& report, const Origin& here_and_now = {});

}  // namespace rdmakit
