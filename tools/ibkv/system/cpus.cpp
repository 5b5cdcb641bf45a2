#include "ibkv/system/cpus.hpp"

#include <sched.h>

#include <array>
#include <cerrno>
#include <future>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/option.hpp"

namespace rdmakit::kv {
namespace {

constexpr unsigned cpu_limit = 8192;

}  // namespace

CpuList parse_cpu_list(std::string_view text) {
  CpuList cpus;
  for (const std::string_view range : split(text, ',')) {
    const size_t dash = range.find('-', 1);
    const uint64_t first = integer_between(range.substr(0, dash), 0, cpu_limit - 1);
    const uint64_t last = dash == std::string_view::npos
                              ? first
                              : integer_between(range.substr(dash + 1), first, cpu_limit - 1);
    for (uint64_t cpu = first; cpu <= last; ++cpu) cpus.push_back(static_cast<unsigned>(cpu));
  }
  if (cpus.empty()) throw UsageError("the list is empty");
  return cpus;
}

void require_usable(const CpuList& cpus) {
  // Only trying tells: the inherited affinity may be narrower than what the cpuset allows.
  std::async(std::launch::async, [&] {
    for (size_t i = 0; i < cpus.size(); ++i) pin_this_thread(cpus, i);
  }).get();
}

void pin_this_thread(const CpuList& cpus, size_t index) {
  if (cpus.empty()) return;
  const unsigned cpu = cpus[index % cpus.size()];
  std::array<cpu_set_t, cpu_limit / CPU_SETSIZE> set{};
  CPU_SET_S(cpu, sizeof set, set.data());
  if (sched_setaffinity(0, sizeof set, set.data()) != 0) {
    throw UsageError("cannot run on CPU {}: {}", cpu,
                     errno == EINVAL ? "it is absent, offline or outside this cpuset" : errno_text(errno));
  }
}

}  // namespace rdmakit::kv
