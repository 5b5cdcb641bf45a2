#include "source/owners/cgroup_use.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "source/owners/cgroup_text.hpp"

namespace rdmakit {
namespace {

std::vector<CgroupUse> read_rdma_file(const Sysroot& sysroot, const std::string& cgroup,
                                      const std::string& name, Problems& problems) {
  const FileText file = sysroot.open(cgroup).read_all(name, mebibyte);
  // A cgroup that is being removed answers ENODEV.
  if (!file && !file.missing() && file.error != ENODEV) {
    const std::string path = sysroot.locate(fmt::format("{}/{}", cgroup, name));
    problems.push_back({fmt::format("cannot read {}: {}", path, errno_text(file.error)), {{"file", path}}});
  }
  return parse_rdma_cgroup(file.text);
}

void tighten(std::optional<uint64_t>& limit, std::optional<uint64_t> other) {
  if (other && (!limit || *other < *limit)) limit = other;
}

}  // namespace

std::vector<CgroupUse> read_cgroup_use(const Sysroot& sysroot, const Owner& owner, Problems& problems) {
  if (!owner.rdma_cgroup) return {};
  std::map<std::string, CgroupUse> by_device;
  for (const CgroupUse& use : read_rdma_file(sysroot, *owner.rdma_cgroup, "rdma.current", problems)) {
    by_device[use.device] = use;
  }
  for (std::string cgroup = *owner.rdma_cgroup; cgroup.starts_with("sys/fs/cgroup/");
       cgroup.resize(cgroup.rfind('/'))) {
    for (const CgroupUse& limit : read_rdma_file(sysroot, cgroup, "rdma.max", problems)) {
      CgroupUse& use = by_device.try_emplace(limit.device, CgroupUse{limit.device}).first->second;
      tighten(use.handle_limit, limit.handles);
      tighten(use.object_limit, limit.objects);
    }
  }
  std::vector<CgroupUse> rows;
  for (const auto& entry : by_device) {
    const CgroupUse& use = entry.second;
    const bool owned = std::any_of(owner.devices.begin(), owner.devices.end(),
                                   [&](const OwnedDevice& device) { return device.name == use.device; });
    if ((owned && use.handles) || use.handles > 0U || use.handle_limit || use.object_limit)
      rows.push_back(use);
  }
  std::sort(rows.begin(), rows.end(),
            [](const CgroupUse& a, const CgroupUse& b) { return natural_less(a.device, b.device); });
  return rows;
}

std::vector<CgroupLimit> read_cgroup_limits(const Sysroot& sysroot, const std::string& directory,
                                            Problems& problems) {
  std::vector<CgroupLimit> limits;
  // The top of the mount counts too: in a container, that is the container's own cgroup.
  for (std::string cgroup = directory; cgroup.starts_with("sys/fs/cgroup");
       cgroup.resize(cgroup.rfind('/'))) {
    const std::vector<CgroupUse> uses = read_rdma_file(sysroot, cgroup, "rdma.current", problems);
    for (const CgroupUse& most : read_rdma_file(sysroot, cgroup, "rdma.max", problems)) {
      const auto use = std::find_if(uses.begin(), uses.end(),
                                    [&](const CgroupUse& each) { return each.device == most.device; });
      for (const auto count : {&CgroupUse::handles, &CgroupUse::objects}) {
        if (const auto limit = most.*count; limit && use != uses.end())
          limits.push_back(
              {"/" + cgroup, most.device, count == &CgroupUse::handles, ((*use).*count).value_or(0), *limit});
      }
    }
  }
  return limits;
}

}  // namespace rdmakit
