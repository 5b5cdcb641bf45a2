#include "ibtraffic/stream.hpp"

#include <algorithm>

#include "analysis/traffic/beat.hpp"
#include "base/stop_signals.hpp"

namespace rdmakit::ibtraffic {

void stream(TrafficScope scope, const Settings& settings, Output& output) {
  const OutputOptions& options = output.options();
  const RateUnit unit = rate_units[settings.unit];
  // Metrics on standard output are for one scrape.
  const auto count = !settings.count && options.metrics() && options.path.empty() ? 1U : settings.count;

  StopSignals stop;
  const Sampler read_ports = open_sampler(scope, settings, output);
  TrafficReading before = read_ports(false);
  const Beat beat(before.time, settings.interval);
  TrafficSummary summary;
  TrafficRates rates;
  for (uint64_t done = 0; done != count && stop.sleep_until(beat.after(SteadyClock::now())); ++done) {
    output.start_scrape();
    TrafficReading now = read_ports(done + 1 == count);
    rates = rates_between(before, now);
    if (settings.by_node) sum_by_node(rates.rows);
    if (options.format == Format::table) summary.add(rates);
    if (settings.top) keep_top(rates.rows, *settings.top, scope, unit, options.table.sort);

    Report report = traffic_report(rates, now, WallClock::now(), scope, unit);
    if (done == 0) {
      report.notes = before.notes;
    } else {
      std::erase_if(report.notes, [&](const auto& note) {
        return std::count(before.notes.begin(), before.notes.end(), note) > 0;
      });
    }
    output.publish(report);
    before = std::move(now);
  }
  if (stop.requested() && options.format == Format::table && !summary.rows().empty()) {
    // The summary lacks most of the columns that --sort can name, so it follows the last table.
    auto rows = !settings.top                ? pointers_to(summary.rows())
                : options.table.sort.empty() ? summary.busiest(*settings.top)
                                             : summary.rows_of(rates);
    output.publish(traffic_summary_report(std::move(rows), Seconds(summary.seconds()), unit));
  }
}

}  // namespace rdmakit::ibtraffic
