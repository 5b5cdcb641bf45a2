#pragma once

#include <optional>
#include <string>
#include <vector>

namespace rdmakit {

/// An adapter and a GPU under one PCIe switch, which lets them exchange data without the processor.
struct GpuPath {
  std::string device;
  std::string gpu;  ///< Its PCI address.
  /// The switch's ports on the way whose access control (ACS) sends such data to the processor all the same.
  std::vector<std::string> redirecting_bridges;
  bool bridges_were_read = false;  ///< That takes root.
  bool is_translated = false;      ///< By the IOMMU.
};

/// What decides whether adapters can reach the memory of GPUs.
struct GpuAccess {
  /// None where ACS and the IOMMU are needed, as in a virtual machine.
  std::vector<GpuPath> paths;
  /// If NVIDIA's driver offers adapters neither nvidia_peermem nor dma-buf: why not the latter.
  std::optional<std::string> why_no_dma_buf;
};

}  // namespace rdmakit
