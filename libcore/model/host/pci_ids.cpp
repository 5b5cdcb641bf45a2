#include "model/host/pci_ids.hpp"

#include <algorithm>
#include <array>

namespace rdmakit {

bool is_virtual_function_id(std::string_view id) {
  constexpr auto ids = std::to_array<std::string_view>({"15b3:1004", "15b3:1012", "15b3:1014", "15b3:1016",
                                                        "15b3:1018", "15b3:101a", "15b3:101c", "15b3:101e",
                                                        "15b3:a2d3", "14e4:1606", "14e4:16c1", "14e4:16e5",
                                                        "14e4:1807", "14e4:1809", "14e4:d800", "1dd8:1003"});
  return std::find(ids.begin(), ids.end(), id) != ids.end();
}

std::string_view to_string(AdapterKind kind) {
  constexpr std::array<std::string_view, 4> names{"InfiniBand", "Omni-Path", "EFA", "ConnectX Ethernet"};
  return names[static_cast<size_t>(kind)];
}

std::optional<AdapterKind> rdma_adapter_kind(std::string_view pci_class, std::string_view id) {
  if (id == "8086:24f0" || id == "8086:24f1") return AdapterKind::omni_path;
  if (id.starts_with("1d0f:efa")) return AdapterKind::efa;
  if (pci_class.starts_with("0x0207") || pci_class.starts_with("0x0c06")) return AdapterKind::infiniband;
  if (pci_class.starts_with("0x0200") && id.starts_with("15b3:")) return AdapterKind::connectx_ethernet;
  return std::nullopt;
}

}  // namespace rdmakit
