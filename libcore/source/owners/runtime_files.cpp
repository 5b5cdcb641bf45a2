#include "source/owners/runtime_files.hpp"

#include <pwd.h>

#include <cstdio>

#include "base/text.hpp"
#include "store/json_input.hpp"

namespace rdmakit {
namespace {

/// Null where there is no such member, so that look-ups can be chained.
const Json& member_or_null(const Json& object, const char* name) {
  static const Json null;
  const auto found = object.find(name);
  return found != object.end() ? *found : null;
}

std::optional<std::string> text_or_nothing(const Json& value) {
  if (!value.is_string() || value.get_ref<const std::string&>().empty()) return std::nullopt;
  return value.get<std::string>();
}

std::optional<std::string> first_text(const Json& object, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (auto text = text_or_nothing(member_or_null(object, name))) return text;
  }
  return std::nullopt;
}

/// containerd has keys of its own. CRI-O and Docker pass on the kubelet's labels.
ContainerRecord kubernetes_record(const Json& keys) {
  const auto type = first_text(keys, {"io.kubernetes.cri.container-type", "io.kubernetes.cri-o.ContainerType",
                                      "io.kubernetes.docker.type"});
  return {.name = first_text(keys, {"io.kubernetes.cri.container-name", "io.kubernetes.container.name"}),
          .pod = first_text(keys, {"io.kubernetes.cri.sandbox-name", "io.kubernetes.pod.name"}),
          .pod_namespace =
              first_text(keys, {"io.kubernetes.cri.sandbox-namespace", "io.kubernetes.pod.namespace"}),
          .sandbox = type == "sandbox" || type == "podsandbox"};
}

/// /sys/fs/cgroup/PATH for version 2, whose key is empty, and /sys/fs/cgroup/CONTROLLERS/PATH for version 1.
std::string below_cgroup_mount(const std::string& controller, std::string_view path) {
  constexpr std::string_view root = "/sys/fs/cgroup";
  if (path.starts_with(root)) path.remove_prefix(root.size());
  if (!controller.empty() || path.starts_with("/unified/"))
    path.remove_prefix(std::min(path.find('/', 1), path.size()));
  return std::string(path);
}

}  // namespace

ContainerRecord parse_docker_container(const InputFile& file) {
  const Json config = parse_json(file);
  ContainerRecord record = kubernetes_record(member_or_null(member_or_null(config, "Config"), "Labels"));
  if (const auto name = first_text(config, {"Name"}); name && !record.name) {
    record.name = name->substr(name->starts_with('/') ? 1 : 0);
  }
  return record;
}

std::optional<std::string> parse_docker_data_root(const InputFile& file) {
  return trim(file.text).empty() ? std::nullopt : first_text(parse_json(file), {"data-root"});
}

ContainerRecord parse_bundle_annotations(const InputFile& file) {
  const Json config = parse_json(file);
  const Json& annotations = member_or_null(config, "annotations");
  ContainerRecord record = kubernetes_record(annotations);
  if (!record.name) record.name = first_text(annotations, {"nerdctl/name"});
  return record;
}

std::map<std::string, std::string> parse_storage_names(const InputFile& file) {
  std::map<std::string, std::string> names;
  if (trim(file.text).empty()) return names;
  for (const Json& container : parse_json(file)) {
    const Json& all = member_or_null(container, "names");
    const auto id = first_text(container, {"id"});
    const auto name = all.is_array() && !all.empty() ? text_or_nothing(all.front()) : std::nullopt;
    if (id && name) names[*id] = *name;
  }
  return names;
}

std::vector<std::string> parse_runtime_cgroups(const InputFile& file) {
  const Json state = parse_json(file);
  std::vector<std::string> paths;
  if (const auto path = first_text(state, {"cgroup-path"}))
    paths.push_back(path->starts_with('/') ? *path : "/" + *path);
  if (const Json& hierarchies = member_or_null(state, "cgroup_paths"); hierarchies.is_object()) {
    for (const auto& item : hierarchies.items()) {
      if (const auto path = text_or_nothing(item.value()))
        paths.push_back(below_cgroup_mount(item.key(), *path));
    }
  }
  return paths;
}

std::optional<std::pair<std::string, ContainerRecord>> parse_kubelet_log_name(std::string_view name) {
  if (!name.ends_with(".log")) return std::nullopt;
  name.remove_suffix(4);
  const size_t dash = name.rfind('-');
  const auto parts = split(name.substr(0, dash), '_');
  if (dash == std::string_view::npos || parts.size() != 3) return std::nullopt;
  return std::pair(std::string(name.substr(dash + 1)),
                   ContainerRecord{.name = std::string(parts[2]),
                                   .pod = std::string(parts[0]),
                                   .pod_namespace = std::string(parts[1])});
}

std::optional<std::string> find_home_directory(std::string passwd, unsigned uid) {
  // getpwuid() would ask this host's directory service, and not the file under --sysroot.
  const std::unique_ptr<FILE, int (*)(FILE*)> file(::fmemopen(passwd.data(), passwd.size(), "r"),
                                                   std::fclose);
  std::string fields(passwd.size() + BUFSIZ, '\0');
  struct passwd user {};
  struct passwd* found = nullptr;
  while (file && ::fgetpwent_r(file.get(), &user, fields.data(), fields.size(), &found) == 0) {
    if (user.pw_uid == uid && user.pw_dir != nullptr && user.pw_dir[0] == '/') return user.pw_dir;
  }
  return std::nullopt;
}

}  // namespace rdmakit
