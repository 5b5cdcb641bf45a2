#include "source/owners/namespace_entry.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <cerrno>
#include <future>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

using PidsByNamespace = std::map<NamespaceId, std::vector<Pid>>;

PidsByNamespace residents_of(const Census& census, const std::set<NamespaceId>& wanted) {
  PidsByNamespace residents;
  for (const NamespaceId id : wanted) residents[id];
  for (const CensusProcess& process : census.processes) {
    const auto found = process.netns ? residents.find(*process.netns) : residents.end();
    if (found != residents.end()) found->second.push_back(process.pid);
  }
  return residents;
}

bool is_on(int fd, long filesystem) {
  struct statfs status {};
  return ::fstatfs(fd, &status) == 0 && status.f_type == filesystem;
}

/// A pid may have been reused, and a name given to another namespace, since the census.
Fd open_if_still(const std::string& path, NamespaceId id) {
  Fd fd(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  const bool same =
      fd && is_on(fd.get(), NSFS_MAGIC) && ::fstat(fd.get(), &status) == 0 && status.st_ino == id;
  return same ? std::move(fd) : Fd();
}

Fd open_namespace(const Census& census, NamespaceId id, const std::vector<Pid>& pids) {
  for (const Pid pid : pids) {
    if (Fd fd = open_if_still(fmt::format("/proc/{}/ns/net", pid), id)) return fd;
  }
  const auto names = census.netns_names.find(id);
  return names != census.netns_names.end() ? open_if_still("/run/netns/" + names->second.front(), id) : Fd();
}

/// Runs on the thread that is thrown away afterwards.
Problems enter_each(const Census& census, const PidsByNamespace& residents, const NamespaceVisitor& visit) {
  // As a slave, this copy of the mounts still sees the host's unmounts, and passes nothing back.
  if (::unshare(CLONE_NEWNS) != 0 || ::mount(nullptr, "/", nullptr, MS_SLAVE | MS_REC, nullptr) != 0) {
    const std::string cause = errno == EPERM ? "needs root" : fmt::format("failed ({})", errno_text(errno));
    return {{fmt::format("looking into {} {}, so devices and netdevs there are not shown",
                         counted(residents.size(), "network namespace"), cause)}};
  }
  Problems problems;
  for (const auto& [id, pids] : residents) {
    const Fd handle = open_namespace(census, id, pids);
    if (!handle) continue;
    if (::setns(handle.get(), CLONE_NEWNET) != 0 ||
        ::mount("sysfs", "/sys", "sysfs", MS_RDONLY | MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr) != 0) {
      const std::string cause = errno_text(errno);
      problems.push_back(
          {fmt::format("cannot look into network namespace {}: {}", id, cause), {{"netns", id}}});
      continue;
    }
    visit(id, Sysroot());
    ::umount2("/sys", MNT_DETACH);
  }
  return problems;
}

/// In a copied tree, a link to / would lead to the live host. In a mounted one, a process may well have the
/// host's sysfs, and each namespace's sysfs has a device number of its own.
bool has_own_sysfs(const Sysroot& sysroot, const Directory& proc, const std::string& root) {
  if (proc.link_target(root).value_or("").starts_with('/') && !is_on(proc.fd(), PROC_SUPER_MAGIC))
    return false;
  const Directory own = proc.open(root + "/sys");
  if (!own.has("class")) return false;
  if (!is_on(own.fd(), SYSFS_MAGIC)) return true;
  struct stat theirs {};
  struct stat hosts {};
  return ::fstat(own.fd(), &theirs) == 0 && ::fstat(sysroot.open("sys").fd(), &hosts) == 0 &&
         theirs.st_dev != hosts.st_dev;
}

std::optional<Sysroot> find_view(const Sysroot& sysroot, const Directory& proc,
                                 const std::vector<Pid>& pids) {
  for (const Pid pid : pids) {
    const std::string root = fmt::format("{}/root", pid);
    if (has_own_sysfs(sysroot, proc, root)) return sysroot.below("proc/" + root);
  }
  return std::nullopt;
}

}  // namespace

NamespaceVisits visit_namespaces(const Sysroot& sysroot, const Census& census,
                                 const std::set<NamespaceId>& wanted, const NamespaceVisitor& visit) {
  if (wanted.empty()) return {};
  const PidsByNamespace residents = residents_of(census, wanted);
  if (sysroot.live())
    return {std::async(std::launch::async, [&] { return enter_each(census, residents, visit); }).get()};

  NamespaceVisits visits;
  const Directory proc = sysroot.open("proc");
  for (const auto& [id, pids] : residents) {
    if (const auto view = find_view(sysroot, proc, pids)) {
      visit(id, *view);
    } else {
      visits.without_view.insert(id);
    }
  }
  return visits;
}

}  // namespace rdmakit
