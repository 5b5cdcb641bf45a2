#include "source/owners/cgroup_text.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace rdmakit {
namespace {

struct RuntimePrefix {
  std::string_view prefix;
  std::string_view runtime;
};

/// libpod-conmon-ID and crio-conmon-ID hold a container's monitor, and match none of these.
constexpr std::array<RuntimePrefix, 5> runtime_prefixes{{{"docker", "docker"},
                                                         {"cri-containerd", "containerd"},
                                                         {"nerdctl", "containerd"},
                                                         {"crio", "cri-o"},
                                                         {"libpod", "podman"}}};

bool is_container_id(std::string_view text) {
  return text.size() == 64 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

/// A step of a cgroup's path, with the steps around it.
struct PathStep {
  std::string_view parent;
  std::string_view name;
  std::string_view child;
  std::string_view path;  ///< From the root up to and including it.
};

std::vector<PathStep> steps_of(std::string_view path) {
  const auto names = split(path, '/');
  std::vector<PathStep> steps;
  for (size_t i = 0; i < names.size(); ++i) {
    const auto end = static_cast<size_t>(names[i].data() - path.data()) + names[i].size();
    steps.push_back(
        {i > 0 ? names[i - 1] : "", names[i], i + 1 < names.size() ? names[i + 1] : "", path.substr(0, end)});
  }
  return steps;
}

/// ID, PREFIX-ID, PREFIX-ID.scope, or SLICE:PREFIX:ID where a systemd name was used without systemd.
std::optional<KnownCgroup> container_named(const PathStep& step) {
  std::string_view name = step.name;
  if (name.ends_with(".scope")) name.remove_suffix(6);
  const size_t separator = name.find_last_of("-:");
  const std::string_view id = name.substr(separator + 1);
  if (!is_container_id(id)) return std::nullopt;
  if (separator == std::string_view::npos)
    return KnownCgroup{std::string(id), step.parent == "docker" ? "docker" : ""};
  std::string_view prefix = name.substr(0, separator);
  prefix.remove_prefix(prefix.rfind(':') + 1);
  for (const RuntimePrefix& known : runtime_prefixes) {
    if (prefix == known.prefix) return KnownCgroup{std::string(id), std::string(known.runtime)};
  }
  return std::nullopt;
}

/// slurm/uid_N/job_ID in version 1, and slurmstepd.scope/job_ID in version 2. Later releases put the job's
/// SLUID there instead.
std::optional<std::string> job_named(const PathStep& step) {
  const bool unified = step.parent.ends_with("slurmstepd.scope");
  const bool legacy = step.parent.starts_with("uid_") && step.path.find("/slurm") != std::string_view::npos;
  if ((unified || legacy) && step.name.starts_with("job_") && parse_integer(step.name.substr(4))) {
    return std::string(step.name.substr(4));
  }
  const bool is_sluid = unified && step.name != "system" && step.child.starts_with("step_");
  return is_sluid ? std::optional<std::string>(step.name) : std::nullopt;
}

std::optional<unsigned> user_named(std::string_view name) {
  if (!name.starts_with("user-") || !name.ends_with(".slice")) return std::nullopt;
  return parse_integer<unsigned>(name.substr(5, name.size() - 11));
}

/// Adds what one hierarchy's path shows, and returns the part of it that is the owner's cgroup.
std::string_view place_in_hierarchy(std::string_view path, const KnownCgroups& known, Placement& placement) {
  std::string_view own;
  bool in_container = false;
  std::optional<unsigned> user;
  for (const PathStep& step : steps_of(path)) {
    if (!user) user = user_named(step.name);
    if (auto job = job_named(step); job && (!placement.job || placement.job == job)) {
      if (job == step.name) {
        placement.sluid = job;
        placement.job_cgroup = step.path;
        placement.is_step_daemon =
            path.substr(step.path.size()) == std::string("/").append(step.child).append("/slurm");
      }
      placement.job = std::move(job);
      own = step.path;
    }
    if (in_container) continue;
    auto container = container_named(step);
    if (const auto listed = known.find(step.path); !container && listed != known.end())
      container = listed->second;
    if (!container || (placement.container && placement.container != container->container)) continue;
    placement.container = container->container;
    if (!container->runtime.empty()) placement.runtime = container->runtime;
    if (user) placement.session_user = user;
    own = step.path;
    in_container = true;
  }
  return own;
}

/// The directory of a part of the process's path in the controller's hierarchy. `part_of` is shown every
/// hierarchy's path.
template <class PartOf>
std::optional<std::string> directory_in_hierarchy(std::string_view text, std::string_view controller,
                                                  const PartOf& part_of) {
  std::optional<std::string_view> legacy_path;
  std::string_view unified_path;
  const auto lines = split(text, '\n');
  for (const std::string_view line : lines) {
    const size_t first = line.find(':');
    const size_t second = first == std::string_view::npos ? first : line.find(':', first + 1);
    if (second == std::string_view::npos) continue;
    const auto controllers = split(line.substr(first + 1, second - first - 1), ',');
    const std::string_view own = part_of(line.substr(second + 1));
    if (controllers.empty()) unified_path = own;
    if (std::find(controllers.begin(), controllers.end(), controller) != controllers.end()) legacy_path = own;
  }
  const std::string_view path = legacy_path.value_or(unified_path);
  // From inside a cgroup namespace, others' paths start with /.. and lead nowhere.
  if (!path.starts_with('/') || path.find("/..") != std::string_view::npos) return std::nullopt;
  const std::string_view mount = legacy_path ? controller : lines.size() > 1 ? "unified" : "";
  return std::string("sys/fs/cgroup")
      .append(mount.empty() ? "" : "/")
      .append(mount)
      .append(path == "/" ? "" : path);
}

}  // namespace

Placement parse_placement(std::string_view text, const KnownCgroups& known) {
  Placement placement;
  placement.rdma_cgroup = directory_in_hierarchy(
      text, "rdma", [&](std::string_view path) { return place_in_hierarchy(path, known, placement); });
  return placement;
}

std::optional<std::string> find_cgroup_directory(std::string_view text, std::string_view controller) {
  return directory_in_hierarchy(text, controller, [](std::string_view path) { return path; });
}

std::vector<CgroupUse> parse_rdma_cgroup(std::string_view text) {
  std::vector<CgroupUse> rows;
  for (const std::string_view line : split(text, '\n')) {
    const auto words = split(line, ' ');
    CgroupUse row{std::string(words.front())};
    for (const std::string_view word : words) {
      const auto number = parse_integer(word.substr(word.find('=') + 1));
      if (word.starts_with("hca_handle=")) row.handles = number;
      if (word.starts_with("hca_object=")) row.objects = number;
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace rdmakit
