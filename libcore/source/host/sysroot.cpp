#include "source/host/sysroot.hpp"

#include "base/error.hpp"

namespace rdmakit {

Sysroot::Sysroot(std::string root) : root_(std::move(root)) {
  if (live()) return;
  const Directory top = open("");
  if (!top) throw UsageError("cannot use {} as the sysroot: {}", root_, errno_text(top.error()));
  if (top.has(capture_label_name)) {
    capture_ = parse_capture_label(read_text_file(locate(capture_label_name)));
  }
}

std::string Sysroot::locate(std::string_view path) const {
  return fmt::format("{}/{}", root_, path);
}

Directory Sysroot::open(const std::string& path, Watch* watch) const {
  return {locate(path), path, {capture_.has_value(), recording_, watch}};
}

Sysroot Sysroot::below(std::string_view path) const {
  Sysroot inner;
  inner.root_ = locate(path);
  return inner;
}

std::optional<std::string> Sysroot::host_name() const {
  return live() ? std::nullopt : open("proc/sys/kernel").value("hostname");
}

std::string Sysroot::any_host_name() const {
  return open("proc/sys/kernel").value("hostname").value_or("");
}

void Sysroot::require_sysfs() const {
  if (live() && !open("sys/class")) throw Failure("cannot see any device; is /sys mounted?");
  // The first captures kept nothing of a sysfs without RDMA devices.
  if (live() || capture_ || open("sys")) return;
  throw UsageError("{} has no sys/; {}", root_,
                   open("class") ? "it looks like sysfs itself, so name the directory above it"
                                 : "mount the host's /sys there");
}

}  // namespace rdmakit
