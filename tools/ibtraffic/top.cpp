#include "ibtraffic/top.hpp"

#include <poll.h>
#include <unistd.h>

#include "analysis/traffic/beat.hpp"
#include "base/stop_signals.hpp"
#include "ibtraffic/screen.hpp"

namespace rdmakit::ibtraffic {
namespace {

/// `top local` and `top fabric` read as the other commands do.
TrafficScope take_scope(Settings& settings) {
  const bool named_fabric = std::erase(settings.ports.include, "fabric") > 0;
  std::erase(settings.ports.include, "local");
  if (!named_fabric && !settings.top_of_fabric) return TrafficScope::local;
  if (!settings.ports.include.empty())
    throw UsageError(
        "a device name selects ports of this host only; to select part of the fabric, use --nodes");
  return TrafficScope::fabric;
}

/// Returns at a key, a signal, a resize or the time. False if the terminal has gone.
bool wait_for_event(const StopSignals& stop, SteadyTime until) {
  std::array<pollfd, 2> sources{{{STDIN_FILENO, POLLIN, 0}, {stop.fd(), POLLIN, 0}}};
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(until - SteadyClock::now()).count();
  poll(sources.data(), sources.size(), static_cast<int>(std::max<int64_t>(left, 0)));
  return (sources[0].revents & (POLLHUP | POLLERR)) == 0;
}

}  // namespace

void top(Settings& settings, const Output& output) {
  const TrafficScope scope = take_scope(settings);
  if (isatty(STDIN_FILENO) == 0 || isatty(STDOUT_FILENO) == 0) {
    throw UsageError(
        "top needs a terminal; in a pipe, use 'ibtraffic local' or 'ibtraffic fabric' with --top");
  }
  StopSignals stop;
  const Sampler read_ports = open_sampler(scope, settings, output);
  TrafficReading before = read_ports(false);
  const Beat beat(before.time, settings.interval);
  SteadyTime next = beat.after(SteadyClock::now());

  const Screen screen;
  TopView view({scope == TrafficScope::local ? "ibtraffic: this host" : "ibtraffic: fabric", settings.unit,
                settings.by_node, screen.shows_unicode()});
  do {
    while (const auto key = screen.next_key()) {
      if (!view.press(*key)) return;
    }
    if (SteadyClock::now() >= next) {
      TrafficReading now = read_ports(false);
      view.update(rates_between(before, now), now.problems);
      before = std::move(now);
      next = beat.after(SteadyClock::now());
    }
    screen.draw(view.render(screen.width(), screen.height()));
  } while (wait_for_event(stop, next) && !stop.requested());
}

}  // namespace rdmakit::ibtraffic
