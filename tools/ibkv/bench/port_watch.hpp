#pragma once

#include "ibkv/result/result.hpp"
#include "source/host/host_reader.hpp"

namespace rdmakit::kv {

/// Reads a local port's error counters when it is made, and again at finish().
class PortWatch {
 public:
  /// Without a port, the device's first. Throws UsageError if there is no such port.
  PortWatch(const std::string& sysroot, const std::string& device, std::optional<unsigned> port);

  /// Adds what rose to the result, and a problem for whatever could not be read.
  void finish(BenchResult& result) const;

 private:
  HostSnapshot read() const;

  Sysroot sysroot_;
  DeviceList list_;
  HostSnapshot before_;
};

}  // namespace rdmakit::kv
