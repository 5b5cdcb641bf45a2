#pragma once

#include <optional>
#include <string_view>

/// What a PCI function's ids say of it. An `id` is vendor and device in lower case: "15b3:1021".
namespace rdmakit {

/// Inside a virtual machine, only its id shows that a function is a VF.
bool is_virtual_function_id(std::string_view id);

enum class AdapterKind { infiniband, omni_path, efa, connectx_ethernet };
std::string_view to_string(AdapterKind kind);

/// Set for an adapter that normally has an RDMA device. On other vendors' Ethernet, RDMA is optional.
/// `pci_class` is as sysfs has it: "0x020700".
std::optional<AdapterKind> rdma_adapter_kind(std::string_view pci_class, std::string_view id);

}  // namespace rdmakit
