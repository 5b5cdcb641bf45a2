#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/clock.hpp"
#include "source/host/capture.hpp"
#include "source/host/directory.hpp"

namespace rdmakit {

/// The tree that a tool reads the host from: the live one, or the one that --sysroot names.
class Sysroot {
 public:
  /// Empty for the live host. Throws UsageError if `root` is no directory, or a later release's capture.
  explicit Sysroot(std::string root = {});

  /// Only then may netlink and namespaces be used.
  bool live() const { return root_.empty(); }
  /// Set if `rdmastat capture` wrote the tree.
  const std::optional<CaptureLabel>& capture() const { return capture_; }

  /// Where a path such as "sys/class" is.
  std::string locate(std::string_view path) const;
  Directory open(const std::string& path, Watch* watch = nullptr) const;
  /// The tree that starts at `path` in this one.
  Sysroot below(std::string_view path) const;

  /// The name of the host that the tree is from, unless that is the live one or the tree does not say.
  std::optional<std::string> host_name() const;
  /// The same, for the live host too. Empty if the tree does not say.
  std::string any_host_name() const;
  /// Throws UsageError or Failure if there is no sysfs, so that a wrong mount cannot pass for a healthy host.
  void require_sysfs() const;
  /// When a capture was taken; otherwise now.
  WallTime time() const { return capture_ ? capture_->time : WallClock::now(); }

  /// Notes in `recording` all that is looked at from now on.
  void record_into(Recording& recording) { recording_ = &recording; }
  Recording* recording() const { return recording_; }

 private:
  std::string root_;
  std::optional<CaptureLabel> capture_;
  Recording* recording_ = nullptr;
};

}  // namespace rdmakit
