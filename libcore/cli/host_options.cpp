#include "cli/host_options.hpp"

#include <fmt/format.h>

#include "source/host/host_reader.hpp"

namespace rdmakit {

Option sysroot_option(std::string& path) {
  return text_option("--sysroot", "DIR", "Read DIR/sys, DIR/proc and so on, and nothing from the live host",
                     path);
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
  return real_option("--every", "SECONDS",
                     "Run again at this interval until SIGTERM or SIGINT, where there is no cron", period,
                     shortest, one_day);
}

Option device_timeout_option(Seconds& timeout) {
  constexpr uint64_t longest_ms = 600'000;
  return {"-t,--timeout", "MS",
          fmt::format("Give up on a device that has not answered in this many milliseconds (default: {})",
                      default_device_timeout.count()),
          [&timeout](const std::string& text) {
            timeout = std::chrono::milliseconds(integer_between(text, 1, longest_ms));
          }};
}

}  // namespace rdmakit
