#pragma once

#include <optional>
#include <set>
#include <string>

#include "base/atomic_file.hpp"
#include "base/error.hpp"
#include "base/warn.hpp"
#include "cli/terminal.hpp"
#include "format/table_writer.hpp"
#include "report/report.hpp"

namespace rdmakit {

enum class Format { table, json, csv, prometheus, openmetrics, dot, slurm, html };

struct OutputOptions {
  Format format = Format::table;
  std::string path;  ///< Empty for standard output.
  TableOptions table;
  ColorMode color = ColorMode::automatic;

  bool metrics() const { return format == Format::prometheus || format == Format::openmetrics; }
  /// Whether a report's prose takes the place of its table.
  bool prose() const {
    return format == Format::table && table.columns.empty() && table.sort.empty() && table.headings;
  }
};

std::string this_host();

/// Where a command's reports go. It applies the output options and works out the exit code.
class Output {
 public:
  Output(std::string tool, std::string metric_prefix, OutputOptions options);

  const OutputOptions& options() const { return options_; }
  /// For --compat. Call it before any work that can fail.
  void set_metric_prefix(std::string prefix) { metric_prefix_ = std::move(prefix); }
  /// Restarts the time that scrape_duration_seconds reports; it starts with the command.
  void start_scrape() { scrape_start_ = SteadyClock::now(); }

  /// Writes and flushes a report. May be called once per interval: a metrics file is then replaced
  /// each time, while a file in another format collects the intervals and appears at finish().
  void publish(const Report& report);
  /// Writes a metrics file that appears at finish(). It is for one beside the main output, so it prints
  /// nothing.
  void stage_metrics(const Report& report);
  /// A message on stderr that does not make the run incomplete.
  void warn(std::string_view text) const { print_message(tool_, text); }
  /// The same for code that knows no Output. It must not outlive this one.
  Warn warner() const {
    return [this](const std::string& text) { warn(text); };
  }
  /// For an option that has a format of its own. Throws UsageError if another was asked for.
  void refuse_formats(std::string_view option) const;
  /// Those that an earlier run has put into the same log.
  void skip_problems(const Problems& told);

  using Metrics = std::function<void(MetricWriter&)>;
  /// For what stays true when the run fails.
  void keep_on_failure(Metrics metrics) { lasting_ = std::move(metrics); }

  Exit finish();
  /// Replaces a metrics file with `scrape_ok 0`, so that stale values never look alive.
  void publish_failure() noexcept;

 private:
  Sink& sink();
  void write_table(const Report& report);
  void for_each_table(const Report& report, bool with_headings,
                      const std::function<void(const Table&, const TableOptions&)>& write) const;
  void write_metrics(const Report& report);
  void print_problems(const Problems& problems);
  void commit();

  std::string tool_;
  std::string metric_prefix_;
  OutputOptions options_;
  SteadyTime scrape_start_ = SteadyClock::now();
  Sink standard_output_;
  std::optional<AtomicFile> file_;
  TableWriter table_writer_;
  std::set<std::string> known_problems_;
  Metrics lasting_;
  bool published_ = false;
  bool incomplete_ = false;
  bool failed_check_ = false;
};

}  // namespace rdmakit
