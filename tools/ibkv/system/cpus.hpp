#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace rdmakit::kv {

using CpuList = std::vector<unsigned>;

/// Reads "0,2,8-11". Throws UsageError.
CpuList parse_cpu_list(std::string_view text);
/// Throws UsageError unless this process may run on each of them.
void require_usable(const CpuList& cpus);
/// Pins the calling thread, the `index`th of its kind, to the CPUs in turn. An empty list pins nothing.
void pin_this_thread(const CpuList& cpus, size_t index);

}  // namespace rdmakit::kv
