#include "base/text.hpp"
#include "rdmastat/commands.hpp"
#include "source/fleet/settings_reader.hpp"
#include "source/host/gpus.hpp"
#include "source/host/pci.hpp"

namespace rdmakit::rdmastat {
namespace {

void capture(const std::string& directory, const ReadOptions& reading, Output& output) {
  require_room_for_capture(directory);
  Recording recording;
  Sysroot sysroot(reading.sysroot);
  sysroot.record_into(recording);
  sysroot.require_sysfs();

  // No command needs the kernel's version, but whoever reads the bug report does.
  const Directory kernel = sysroot.open("proc/sys/kernel");
  for (const char* name : {"hostname", "osrelease", "version"}) kernel.read(name);
  DeviceList list = list_devices(sysroot, reading.selection);
  complain_of_unmatched(sysroot, list);
  HostSnapshot host =
      read_host(sysroot, std::move(list),
                {.inventory = true,
                 .surroundings = true,
                 .history = true,
                 .ethernet = EthernetPlan{.wanted = [](const std::string&) { return true; }, .modules = true},
                 .gids = true,
                 .timeout = reading.timeout});
  const PciBus bus(sysroot);
  if (reading.selection.include.empty()) find_bare_adapters(sysroot, bus);
  read_gpu_access(sysroot, bus, host.devices);
  host.problems = read_fleet_host(sysroot, host, reading.timeout).problems;

  write_capture(recording, sysroot.locate(""), {host.time}, directory);
  output.publish({.problems = host.problems});
  output.warn(fmt::format("captured {}; replay with --sysroot {}", counted(host.devices.size(), "device"),
                          directory));
}

}  // namespace

Command capture_command() {
  const auto directory = std::make_shared<std::string>();
  const auto reading = std::make_shared<ReadOptions>();
  return {"capture",
          "Save what a bug report needs, as a tree that --sysroot replays",
          Options{argument("DIR", "A new or empty directory", *directory)} + reading_options(*reading),
          "",
          nullptr,
          [directory, reading](Output& output) { capture(*directory, *reading, output); }};
}

}  // namespace rdmakit::rdmastat
