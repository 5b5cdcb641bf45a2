#include "source/owners/device_nodes.hpp"

#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <poll.h>
#include <sched.h>
#include <sys/fsuid.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "base/text.hpp"
#include "source/owners/cgroup_text.hpp"
#include "source/owners/process_rights.hpp"

namespace rdmakit {
namespace {

/// In place of an errno.
constexpr int is_another_file = -1;

struct NodeTrial {
  DeviceNode* node = nullptr;
  std::string path;
  dev_t number = 0;

  /// Returns an errno. Opening another kind of device could set it going, so nothing else is opened.
  int run() const {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) return errno;
    if (!S_ISCHR(status.st_mode) || status.st_rdev != number) return is_another_file;
    const Fd fd(::open(path.c_str(), O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK));
    return fd ? 0 : errno;
  }

  void note(int error) const {
    node->access = error == 0                 ? NodeAccess::opens
                   : error == ENOENT          ? NodeAccess::missing
                   : error == is_another_file ? NodeAccess::wrong_device
                   : error == EPERM           ? NodeAccess::cgroup_refuses
                   : error == EACCES          ? NodeAccess::permission_refuses
                                              : NodeAccess::fails;
    if (error > 0) node->error = errno_text(error);
  }
};

std::vector<NodeTrial> trials_of(DeviceNodes& nodes) {
  std::vector<NodeTrial> trials;
  for (auto& [device, node] : nodes) {
    const auto parts = split(node.number, ':');
    if (node.access != NodeAccess::untried || parts.size() != 2) continue;
    trials.push_back({&node, "/dev/infiniband/" + node.name,
                      makedev(parse_integer<unsigned>(parts[0]).value_or(0),
                              parse_integer<unsigned>(parts[1]).value_or(0))});
  }
  return trials;
}

/// All that a child needs to stand in for a process, gathered before the fork.
class StandIn {
 public:
  explicit StandIn(Pid pid) : process_(open_process(Sysroot(), pid)), root_(process_.open("root")) {
    identity_ = parse_file_identity(process_.read_all("status", mebibyte).text);
    overrides_permissions_ = is_capable(process_, CAP_DAC_OVERRIDE);
    if (const auto cgroup = find_cgroup_directory(process_.read_all("cgroup", mebibyte).text, "devices"))
      cgroup_members_ = fmt::format("/{}/cgroup.procs", *cgroup);
  }

  /// In the child, with system calls only. Returns an errno. Its real user stays root, so the workload cannot
  /// trace it.
  int take_place() const {
    if (!identity_) return ESRCH;
    const Fd members(::open(cgroup_members_.c_str(), O_WRONLY | O_CLOEXEC));
    if (!members || ::write(members.get(), "0", 1) != 1) return errno;
    const Fd network(::openat(process_.fd(), "ns/net", O_RDONLY | O_CLOEXEC));
    if (!network || ::setns(network.get(), CLONE_NEWNET) != 0 || ::fchdir(root_.fd()) != 0 ||
        ::chroot(".") != 0 || ::setgroups(identity_->groups.size(), identity_->groups.data()) != 0)
      return errno;
    ::setfsgid(identity_->group);
    ::setfsuid(identity_->user);
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    const uint32_t kept = overrides_permissions_ ? 1U << CAP_DAC_OVERRIDE : 0;
    std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> capabilities{{{kept, kept, 0}}};
    return ::syscall(SYS_capset, &header, capabilities.data()) == 0 ? 0 : errno;
  }

 private:
  Directory process_;
  Directory root_;
  std::optional<FileIdentity> identity_;
  bool overrides_permissions_ = false;
  std::string cgroup_members_;
};

/// Returns why the trials could not be run, as an errno.
int run_in_place_of(Pid pid, Seconds timeout, const std::vector<NodeTrial>& trials) {
  const StandIn stand_in(pid);
  std::vector<int> errors(trials.size() + 1);  // The last is the stand-in's own.
  const size_t size = errors.size() * sizeof(int);
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) return errno;
  const Fd ours(ends[0]);
  Fd theirs(ends[1]);
  const pid_t child = ::fork();
  if (child < 0) return errno;
  if (child == 0) {
    errors.back() = stand_in.take_place();
    for (size_t i = 0; i < trials.size() && errors.back() == 0; ++i) errors[i] = trials[i].run();
    ::_exit(::write(theirs.get(), errors.data(), size) < 0 ? 1 : 0);
  }
  theirs = Fd();
  // A paused container's cgroup freezes the child too.
  pollfd answer{ours.get(), POLLIN, 0};
  const bool answered = ::poll(&answer, 1, static_cast<int>(timeout.count() * 1000)) > 0 &&
                        ::read(ours.get(), errors.data(), size) == static_cast<ssize_t>(size);
  ::kill(child, SIGKILL);
  ::waitpid(child, nullptr, answered ? 0 : WNOHANG);
  if (!answered) return ETIMEDOUT;
  for (size_t i = 0; i < trials.size() && errors.back() == 0; ++i) trials[i].note(errors[i]);
  return errors.back();
}

}  // namespace

DeviceNodes find_device_nodes(const Sysroot& view, const Directory& root) {
  DeviceNodes nodes;
  const Directory verbs = view.open("sys/class/infiniband_verbs");
  const Directory files = root.open("dev/infiniband");
  for (const std::string& name : verbs.list()) {
    const auto device = verbs.value(name + "/ibdev");
    if (!device) continue;
    // A directory that is closed to us may well hold it.
    const bool may_exist = files ? files.has(name) : !files.missing();
    nodes[*device] = {name, verbs.value(name + "/dev").value_or(""),
                      may_exist ? NodeAccess::untried : NodeAccess::missing};
    nodes[*device].abi_version = parse_integer<unsigned>(verbs.value(name + "/abi_version").value_or(""));
  }
  return nodes;
}

void try_device_nodes(std::optional<Pid> pid, Seconds timeout, DeviceNodes& nodes, Problems& problems) {
  const std::vector<NodeTrial> trials = trials_of(nodes);
  if (!pid) {
    for (const NodeTrial& trial : trials) trial.note(trial.run());
  } else if (const int error = trials.empty() ? 0 : run_in_place_of(*pid, timeout, trials)) {
    const std::string cause =
        error == EACCES || error == EPERM ? "needs root" : fmt::format("failed ({})", errno_text(error));
    problems.push_back(
        {fmt::format("trying the device nodes in the place of process {} {}; run 'rdmans check' inside the "
                     "workload instead",
                     *pid, cause)});
  }
}

}  // namespace rdmakit
