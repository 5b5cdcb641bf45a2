#include "source/host/gpus.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"

namespace rdmakit {
namespace {

/// A graphics card for the console has another driver, or is of the class of displays.
std::optional<std::string> driver_of_gpu(const PciBus& bus, const std::string& address,
                                         std::string_view pci_class) {
  if (!pci_class.starts_with("0x0302") && !pci_class.starts_with("0x0380") &&
      !pci_class.starts_with("0x1200"))
    return std::nullopt;
  const std::string driver(base_name(bus.directory.link_target(address + "/driver").value_or("")));
  return driver == "nvidia" || driver == "amdgpu" ? std::optional(driver) : std::nullopt;
}

/// A guest cannot change what its hypervisor needs. NVIDIA's Arm systems and Data Direct depend on both.
bool needs_isolation(const Sysroot& sysroot, const PciBus& bus, const std::vector<HostDevice>& devices) {
  constexpr std::array hypervisors{"QEMU", "VMware", "Microsoft", "Google", "Xen", "OpenStack", "Red Hat"};
  const std::string processor = sysroot.open("proc").read_start("cpuinfo").text;
  const std::string maker = sysroot.open("sys/class/dmi/id").value("sys_vendor").value_or("");
  const auto is_data_direct = [&](const auto& function) {
    return function.second.starts_with("0x0801") &&
           read_pci_id(bus.directory.open(function.first)).value_or("").starts_with("15b3:");
  };
  return processor.find(" hypervisor") != std::string::npos ||
         processor.find("CPU implementer") != std::string::npos ||
         sysroot.open("sys/hypervisor").value("type") ||
         std::ranges::any_of(hypervisors, [&](const char* name) { return maker.starts_with(name); }) ||
         std::ranges::any_of(devices, &HostDevice::in_guest) ||
         std::ranges::any_of(bus.classes, is_data_direct);
}

class PathReader {
 public:
  explicit PathReader(const PciBus& bus) : bus_(bus.directory) {}

  /// The bridges on the way from one to the other. Nothing unless they are under one switch.
  std::optional<std::vector<std::string>> bridges_between(const std::string& adapter,
                                                          const std::string& gpu) {
    std::vector<std::string> near = bridges_above(adapter);
    std::vector<std::string> far = bridges_above(gpu);
    size_t shared = 0;
    for (; !near.empty() && !far.empty() && near.back() == far.back(); ++shared) {
      near.pop_back();
      far.pop_back();
    }
    // A root port, and the switch's own port toward it.
    if (shared < 2) return std::nullopt;
    near.insert(near.end(), far.begin(), far.end());
    return near;
  }

  GpuPath read_path(const HostDevice& adapter, const std::string& gpu,
                    const std::vector<std::string>& bridges) {
    GpuPath path{.device = adapter.name,
                 .gpu = gpu,
                 .bridges_were_read = true,
                 .is_translated = is_translated(adapter.pci_address.value_or("")) || is_translated(gpu)};
    for (const std::string& bridge : bridges) {
      const FileText& config = config_of(bridge);
      const auto redirects = acs_redirects(config.text);
      if (!redirects && !config.missing()) path.bridges_were_read = false;
      if (redirects == true) path.redirecting_bridges.push_back(bridge);
    }
    return path;
  }

 private:
  /// The kernel fetches it from the bridge word by word, and several paths cross one bridge.
  const FileText& config_of(const std::string& bridge) {
    const auto [entry, is_new] = configs_.try_emplace(bridge);
    if (is_new) entry->second = bus_.read(bridge + "/config");
    return entry->second;
  }
  const std::vector<std::string>& bridges_above(const std::string& address) {
    const auto [entry, is_new] = bridges_.try_emplace(address);
    if (is_new) entry->second = bridges_in_path(bus_.link_target(address).value_or(""), address);
    return entry->second;
  }
  /// With iommu=pt the type is identity.
  bool is_translated(const std::string& address) const {
    return bus_.value(address + "/iommu_group/type").value_or("").starts_with("DMA");
  }

  const Directory& bus_;
  std::map<std::string, std::vector<std::string>> bridges_;
  std::map<std::string, FileText> configs_;
};

std::optional<std::string> why_no_gpudirect(const Sysroot& sysroot) {
  const Directory modules = sysroot.open("sys/module");
  if (!modules.has("nvidia") || modules.has("nvidia_peermem") || modules.has("nv_peer_mem"))
    return std::nullopt;
  const auto version = sysroot.open("proc/driver/nvidia").value("version");
  if (!version) return std::nullopt;
  if (version->find("Open Kernel Module") == std::string::npos)
    return "NVIDIA's closed kernel module does not offer it";
  // Red Hat has brought dma-buf to its older kernels.
  const auto kernel = sysroot.open("proc/sys/kernel").value("osrelease");
  if (!kernel || !natural_less(*kernel, "5.12") || kernel->find(".el") != std::string::npos)
    return std::nullopt;
  return "it takes Linux 5.12";
}

}  // namespace

std::optional<bool> acs_redirects(std::string_view config) {
  constexpr size_t first_extended = 0x100;
  constexpr unsigned acs = 0x0d;
  constexpr unsigned redirects = 0x0c;  // Requests or completions.
  constexpr unsigned passes_translated = 0x40;
  if (config.size() < first_extended) return std::nullopt;
  const auto word = [&](size_t at) {
    return static_cast<unsigned>(static_cast<uint8_t>(config[at]) | static_cast<uint8_t>(config[at + 1])
                                                                        << 8);
  };
  // The count ends a list that goes round.
  size_t at = first_extended;
  for (size_t seen = 0; at >= first_extended && at + 8 <= config.size() && seen < config.size() / 8; ++seen) {
    if (word(at) == acs) return (word(at + 6) & redirects) != 0 && (word(at + 6) & passes_translated) == 0;
    at = word(at + 2) >> 4 & ~3U;
  }
  return false;
}

GpuAccess read_gpu_access(const Sysroot& sysroot, const PciBus& bus, const std::vector<HostDevice>& devices) {
  std::vector<std::string> gpus;
  bool has_nvidia = false;
  for (const auto& [address, pci_class] : bus.classes) {
    const auto driver = driver_of_gpu(bus, address, pci_class);
    if (driver) gpus.push_back(address);
    has_nvidia = has_nvidia || driver == "nvidia";
  }
  if (gpus.empty()) return {};
  GpuAccess access;
  bool serves_gpus = false;
  PathReader reader(bus);
  const bool is_isolated = needs_isolation(sysroot, bus, devices);
  for (const HostDevice& device : devices) {
    // Amazon's driver has its own way to GPU memory.
    if (!device.pci_address || device.is_virtual() || !device.carries_data() || device.driver == "efa" ||
        std::ranges::none_of(device.ports, &HostPort::active))
      continue;
    serves_gpus = serves_gpus || std::ranges::any_of(device.ports, &HostPort::is_infiniband);
    for (const std::string& gpu : gpus) {
      const auto bridges = reader.bridges_between(*device.pci_address, gpu);
      if (!bridges) continue;
      serves_gpus = true;
      if (!is_isolated) access.paths.push_back(reader.read_path(device, gpu, *bridges));
    }
  }
  if (has_nvidia && serves_gpus) access.why_no_dma_buf = why_no_gpudirect(sysroot);
  return access;
}

}  // namespace rdmakit
