#pragma once

#include "cli/option.hpp"
#include "ibkv/system/cpus.hpp"
#include "ibkv/transport/handshake.hpp"

namespace rdmakit::kv {

/// Reads 4096, 64K, 64KiB or 1.5G, in powers of 1024. Throws UsageError outside [least, most].
uint64_t size_between(std::string_view text, uint64_t least, uint64_t most);

/// The options of both commands.
Options shared_options(TransportOptions& link, CpuList& cpus);

}  // namespace rdmakit::kv
