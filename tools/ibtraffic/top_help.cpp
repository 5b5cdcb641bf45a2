#include "ibtraffic/top_help.hpp"

#include <fmt/format.h>

namespace rdmakit::ibtraffic {

std::vector<Line> help_screen() {
  const auto entry = [](std::string_view term, std::string meaning) {
    return Line{{fmt::format("  {:<9}", term), Tone::strong}, {std::move(meaning)}};
  };
  return {
      {{"Keys", Tone::strong}, {"  (press any key to go back)", Tone::faint}},
      entry("s", "Sort by traffic, name, errors or transmit wait, in turn"),
      entry("r", "Reverse the order"),
      entry("/", "Show only the names that contain what you type; Esc shows all"),
      entry("n", "Show a row for each node, or for each port"),
      entry("p", "Hide or show the peers, which leaves more room for the history"),
      entry("u", "Change the units"),
      entry("arrows", "Scroll, as do Page Up and Page Down"),
      entry("q", "Quit"),
      {},
      {{"Columns", Tone::strong}},
      entry("PEER", "The port at the other end of the cable"),
      entry("TX, RX", "Data sent and received; a full bar is the link's data rate"),
      entry("WAIT/s", "Clock ticks per second in which the port had to wait to send"),
      entry("STALL%", "The same as a share of the time"),
      entry("CNP/s", "On RoCE, congestion notifications per second, both ways"),
      entry("PAUSED", "On RoCE, time paused: tx if this host is slow, rx if the network"),
      entry(new_errors_heading, "How far the counters that signal a fault rose in the last interval"),
      entry("HISTORY", "The busier direction in recent intervals, newest on the right"),
      {},
      {{"A dash means unknown, + marks a lower bound, and ~ a name that was cut.", Tone::faint}},
  };
}

}  // namespace rdmakit::ibtraffic
