#include "base/text.hpp"
#include "rdmastat/commands.hpp"
#include "source/host/pci.hpp"

namespace rdmakit::rdmastat {
namespace {

void capture(const Settings& settings, Output& output) {
  require_room_for_capture(settings.capture_directory);
  Recording recording;
  Sysroot sysroot(settings.sysroot);
  sysroot.record_into(recording);
  sysroot.require_sysfs();

  // No command needs the kernel's version, but whoever reads the bug report does.
  const Directory kernel = sysroot.open("proc/sys/kernel");
  for (const char* name : {"hostname", "osrelease", "version"}) kernel.read(name);
  DeviceList list = list_devices(sysroot, settings.selection);
  complain_of_unmatched(sysroot, list);
  const HostSnapshot host = read_host(sysroot, std::move(list),
                                      {.inventory = true,
                                       .surroundings = true,
                                       .history = true,
                                       .ethernet = EthernetPlan{[](const std::string&) { return true; }},
                                       .gids = true,
                                       .timeout = settings.timeout});
  if (settings.selection.include.empty()) find_bare_adapters(sysroot);

  write_capture(recording, sysroot.locate(""), {host.time}, settings.capture_directory);
  output.publish({.problems = host.problems});
  output.warn(fmt::format("captured {}; replay with --sysroot {}", counted(host.devices.size(), "device"),
                          settings.capture_directory));
}

}  // namespace

Command capture_command(Settings& settings) {
  return {"capture",
          "Save what a bug report needs, as a tree that --sysroot replays",
          Options{argument("DIR", "A new or empty directory", settings.capture_directory)} +
              reading_options(settings),
          "",
          nullptr,
          [&](Output& output) { capture(settings, output); }};
}

}  // namespace rdmakit::rdmastat
