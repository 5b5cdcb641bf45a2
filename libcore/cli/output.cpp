#include "cli/output.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include "base/text.hpp"

namespace rdmakit {

std::string this_host() {
  utsname names{};
  uname(&names);
  return names.nodename;
}

Output::Output(std::string tool, std::string metric_prefix, OutputOptions options)
    : tool_(std::move(tool)),
      metric_prefix_(std::move(metric_prefix)),
      options_(std::move(options)),
      standard_output_(STDOUT_FILENO, "standard output") {
  if (options_.path == "-") options_.path.clear();
  // A path that cannot be written should fail before the work, not after it.
  if (!options_.path.empty()) file_.emplace(options_.path);
}

void Output::publish(const Report& report) {
  if (options_.metrics()) {
    write_metrics(report);
  } else if (options_.format == Format::json) {
    write_json(sink(), report, {this_host(), WallClock::now()});
  } else if (options_.format == Format::csv) {
    for_each_table(report, !published_,
                   [&](const Table& table, const TableOptions& how) { write_csv(sink(), table, how); });
  } else if (options_.format == Format::dot) {
    report.dot(sink());
  } else if (options_.format == Format::slurm) {
    report.slurm(sink());
  } else if (options_.format == Format::html) {
    report.html(sink(), report, {this_host(), WallClock::now(), tool_});
  } else {
    write_table(report);
  }
  sink().flush();
  if (options_.metrics()) commit();

  if (options_.format == Format::table && options_.table.headings) {
    for (const std::string& note : report.notes) warn(note);
  }
  // Metrics cannot hold evidence.
  if (options_.metrics() && !options_.path.empty() && report.is_verdict &&
      (report.news || report.failed_check)) {
    Sink log(STDERR_FILENO, "standard error");
    Page page(log, {});
    (report.news ? report.news : report.prose)(page);
    log.flush();
  }
  print_problems(report.problems);
  published_ = true;
  incomplete_ = incomplete_ || (!report.problems.empty() && !report.passes_if_incomplete);
  failed_check_ = failed_check_ || report.failed_check;
}

void Output::stage_metrics(const Report& report) {
  write_metrics(report);
  sink().flush();
  published_ = true;
}

Exit Output::finish() {
  if (published_) commit();
  return failed_check_ ? Exit::findings : incomplete_ ? Exit::incomplete : Exit::done;
}

void Output::publish_failure() noexcept {
  try {
    file_.reset();
    if (!options_.metrics() || options_.path.empty()) return;
    write_metrics({.metrics = lasting_, .problems = {Problem{}}});
    commit();
  } catch (const std::exception&) {
    // The first error is the one to report.
  }
}

Sink& Output::sink() {
  if (options_.path.empty()) return standard_output_;
  if (!file_) file_.emplace(options_.path);
  return file_->sink();
}

void Output::write_table(const Report& report) {
  Page page(sink(), page_style(options_.path.empty() ? STDOUT_FILENO : -1, options_.color));
  if (report.prose && (!report.table || options_.prose())) {
    report.prose(page);
    // Someone who sees only standard output must not take a partial "No findings" for a clean bill.
    if (report.is_verdict && !report.problems.empty())
      page.paragraph(fmt::format("Incomplete: {}.", counted(report.problems.size(), "problem")), 0,
                     Tone::warning);
  } else {
    if (report.summary && options_.prose()) report.summary(page);
    for_each_table(report, true, [&](const Table& table, const TableOptions& how) {
      table_writer_.write(page, table, how);
    });
  }
}

void Output::for_each_table(const Report& report, bool with_headings,
                            const std::function<void(const Table&, const TableOptions&)>& write) const {
  TableOptions how = options_.table;
  how.headings = how.headings && with_headings;
  const auto write_piece = [&](const Table& table) {
    write(table, how);
    how.headings = false;
  };
  if (report.table_pieces && how.sort.empty()) return report.table_pieces(write_piece);
  if (report.table) write_piece(report.table());
}

void Output::refuse_formats(std::string_view option) const {
  if (options_.format != Format::table)
    throw UsageError("{} has its own format; leave out --format and --json", option);
}

void Output::skip_problems(const Problems& told) {
  for (const Problem& problem : told) known_problems_.insert(problem.error);
}

void Output::write_metrics(const Report& report) {
  MetricWriter metrics(sink(), options_.format == Format::openmetrics ? MetricDialect::openmetrics
                                                                      : MetricDialect::prometheus);
  if (report.metrics) report.metrics(metrics);
  metrics.gauge(metric_prefix_ + "_scrape_ok",
                "1 if everything answered, 0 if the run failed or was incomplete.", report.problems.empty());
  metrics.gauge(metric_prefix_ + "_scrape_problems", "Problems that made the run incomplete.",
                report.problems.size());
  metrics.gauge(metric_prefix_ + "_scrape_duration_seconds", "Time that the run took.",
                Seconds(SteadyClock::now() - scrape_start_).count());
  metrics.finish();
}

/// A problem that lasts is told once, not once per interval.
void Output::print_problems(const Problems& problems) {
  constexpr size_t most_without_verbose = 12;
  std::set<std::string> current;
  size_t fresh = 0;
  for (const Problem& problem : problems) {
    if (!current.insert(problem.error).second || known_problems_.contains(problem.error)) continue;
    if (++fresh <= most_without_verbose || options_.table.verbose) warn(problem.error);
  }
  if (fresh > most_without_verbose && !options_.table.verbose) {
    warn(fmt::format("and {}; -v or JSON lists them all",
                     counted(fresh - most_without_verbose, "more problem")));
  }
  known_problems_ = std::move(current);
}

void Output::commit() {
  if (file_) file_->commit();
  file_.reset();
}

}  // namespace rdmakit
