#pragma once

#include <functional>
#include <set>

#include "model/owners/census.hpp"
#include "source/host/sysroot.hpp"

namespace rdmakit {

/// While it runs, `view` is the namespace's own sysfs, and on the live host new netlink sockets and threads
/// are inside the namespace.
using NamespaceVisitor = std::function<void(NamespaceId, const Sysroot& view)>;

struct NamespaceVisits {
  Problems problems;
  /// Under a sysroot, those of which the tree holds no view.
  std::set<NamespaceId> without_view;
};

/// Visits each namespace once, in turn. One that has gone is passed over.
///
/// On the live host, a thread of its own enters each and mounts a fresh sysfs in a private mount namespace,
/// so the caller's namespaces and mounts stay as they are. Entering alone would leave /sys showing the host.
/// Under a sysroot nothing is entered: the view is proc/PID/root/sys of a process in the namespace.
NamespaceVisits visit_namespaces(const Sysroot& sysroot, const Census& census,
                                 const std::set<NamespaceId>& wanted, const NamespaceVisitor& visit);

}  // namespace rdmakit
