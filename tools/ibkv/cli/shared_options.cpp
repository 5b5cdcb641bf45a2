#include "ibkv/cli/shared_options.hpp"

#include <cmath>

#include "base/text.hpp"

namespace rdmakit::kv {
namespace {

constexpr std::string_view size_prefixes = "KMGT";

std::optional<double> unit_size(const std::string& unit) {
  if (unit.empty() || unit == "B") return 1;
  const size_t step = size_prefixes.find(unit.front());
  const std::string rest = unit.substr(1);
  if (step == std::string_view::npos || !(rest.empty() || rest == "B" || rest == "I" || rest == "IB"))
    return std::nullopt;
  return std::pow(1024, step + 1);
}

std::string size_text(uint64_t size) {
  size_t steps = 0;
  for (; size > 0 && size % 1024 == 0 && steps < size_prefixes.size(); ++steps) size /= 1024;
  return fmt::format("{}{}", size, steps > 0 ? size_prefixes.substr(steps - 1, 1) : "");
}

void set_device(RouteOptions& route, std::string_view text) {
  const size_t slash = text.find('/');
  route.device = trim(text.substr(0, slash));
  if (route.device.empty()) throw UsageError("the device's name is empty");
  route.port.reset();
  if (slash != std::string_view::npos) route.port = integer_between(text.substr(slash + 1), 1, 255);
}

}  // namespace

uint64_t size_between(std::string_view text, uint64_t least, uint64_t most) {
  const std::string_view size = trim(text);
  const size_t digits = std::min(size.find_first_not_of("0123456789."), size.size());
  const auto number = parse_real(size.substr(0, digits));
  const auto unit = unit_size(to_upper(trim(size.substr(digits))));
  const double bytes = number && unit ? *number * *unit : -1;
  if (bytes < static_cast<double>(least) || bytes > static_cast<double>(most) ||
      (unit == 1 && bytes != std::floor(bytes)))
    throw UsageError("{} is not a size from {} to {}", excerpt(text), size_text(least), size_text(most));
  return static_cast<uint64_t>(bytes);
}

Options shared_options(TransportOptions& link, CpuList& cpus) {
  return {
      choice_option("--transport", "NAME", "How messages travel; both ends must agree (default rdma)",
                    link.transport, {{"rdma", Transport::rdma}, {"tcp", Transport::tcp}}),
      {"-d,--device", "DEV[/PORT]",
       "The local port (default: the one with the TCP connection's address, or else the first active data "
       "port)",
       [&link](const std::string& text) { set_device(link.route, text); }},
      integer_option(
          "--gid-index", "N",
          "Which of the port's addresses (GIDs) to use (default: one that matches the addresses in use)",
          link.route.gid_index),
      integer_option("--pkey-index", "N", "Which of the port's partitions (P_Keys) to use (default 0)",
                     link.route.pkey_index),
      timeout_option("Milliseconds, or a time such as 10s, to wait while connecting, and in bench for each "
                     "reply (default 5000)",
                     link.timeout, std::chrono::hours(1)),
      {"--cpus", "LIST", "Pin the connections' threads to these CPUs in turn, such as 0,2,8-11",
       [&cpus](const std::string& text) { cpus = parse_cpu_list(text); }},
  };
}

}  // namespace rdmakit::kv
