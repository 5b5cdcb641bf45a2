#include "cli/host_options.hpp"

#include <fmt/format.h>

#include "source/host/host_reader.hpp"

namespace rdmakit {

Option sysroot_option(std::string& path) {
  return rare(text_option("--sysroot", "DIR",
                          "Read DIR/sys, DIR/proc and so on, and nothing from the live host", path));
}

Options port_selection_options(PortSelection& selection) {
  return {
      arguments("DEV[/PORT]", "Devices or ports, such as mlx5_0/1 or 'mlx5_*' (default: all)",
                selection.include),
      list_option("--exclude", "GLOB", "Leave these devices or ports unread", selection.exclude),
  };
}

Option every_option(std::optional<Seconds>& period) {
  constexpr double shortest = 0.1;
  constexpr double one_day = 86400;
  return rare(seconds_option(
      "--every",
      "Run again at this interval, such as 30 or 5m, until SIGTERM or SIGINT, where there is no cron", period,
      shortest, one_day));
}

Option device_timeout_option(Seconds& timeout) {
  return rare(timeout_option(
      fmt::format(
          "Give up on a device that has not answered in this many milliseconds, or in a time such as 5s "
          "(default: {})",
          default_device_timeout.count()),
      timeout, std::chrono::minutes(10)));
}

}  // namespace rdmakit
