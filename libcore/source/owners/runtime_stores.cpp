#include "source/owners/runtime_stores.hpp"

#include <algorithm>
#include <cerrno>

#include "base/text.hpp"
#include "source/owners/runtime_files.hpp"

namespace rdmakit {
namespace {

constexpr size_t runtime_file_limit = 16 * mebibyte;

/// What one place that a runtime keeps its state in has told.
struct StoreFindings {
  RuntimeKnowledge knowledge;
  std::optional<std::string> denied;  ///< The first path that needed more privileges.
};

/// Reads one such place, on a thread of its own: a home directory may be on a dead file server.
class StoreReader {
 public:
  StoreReader(const Sysroot& sysroot, const SeenContainers& seen, Watch& watch, StoreFindings& findings)
      : sysroot_(sysroot), seen_(seen), watch_(watch), findings_(findings) {}

  void read_docker() {
    std::string root = "/var/lib/docker";
    parse(open("etc/docker"), "daemon.json",
          [&](const InputFile& file) { root = parse_docker_data_root(file).value_or(root); });
    for (const std::string& data : {root.substr(1), std::string("var/snap/docker/common/var-lib-docker")}) {
      read_records(open(data + "/containers"), "config.v2.json", "docker", parse_docker_container);
    }
  }

  void read_containerd() {
    for (const std::string state : {"run/containerd", "run/k3s/containerd"}) {
      const std::string tasks = state + "/io.containerd.runtime.v2.task";
      for (const std::string& space : open(tasks).list()) {
        read_records(open(fmt::format("{}/{}", tasks, space)), "config.json", "containerd",
                     parse_bundle_annotations);
      }
    }
  }

  /// CRI-O and podman share this layout.
  void read_container_storage(const std::string& root) {
    for (const std::string& name : open(root).list()) {
      if (!name.ends_with("-containers")) continue;
      const Directory containers = open(fmt::format("{}/{}", root, name));
      read_records(containers, "userdata/config.json", "cri-o", parse_bundle_annotations);
      for (const char* list : {"containers.json", "volatile-containers.json"}) {
        parse(containers, list, [&](const InputFile& file) {
          for (const auto& [id, known_as] : parse_storage_names(file)) add(id, {"podman", known_as});
        });
      }
    }
  }

  void read_rootless_storage(unsigned uid) {
    const auto home = find_home_directory(open("etc").read_all("passwd", runtime_file_limit).text, uid);
    if (home) read_container_storage(home->substr(1) + "/.local/share/containers/storage");
  }

  /// These links are there whatever the runtime, and often anyone may list them.
  void read_kubelet_logs() {
    for (const std::string& name : open("var/log/containers").list()) {
      if (auto entry = parse_kubelet_log_name(name)) add(entry->first, std::move(entry->second));
    }
  }

  void read_bare_runtimes() {
    read_runtime_root("run/runc", "state.json", "runc");
    read_runtime_root("run/crun", "status", "crun");
    for (const std::string& space : open("run/containerd/runc").list()) {
      read_runtime_root("run/containerd/runc/" + space, "state.json", "containerd");
    }
    for (const std::string& user : open("run/user").list()) {
      // Another user's directory is closed to us whether or not it holds containers.
      const std::string session = "run/user/" + user;
      const Directory directory = sysroot_.open(session);
      if (directory.has("runc")) read_runtime_root(session + "/runc", "state.json", "runc");
      if (directory.has("crun")) read_runtime_root(session + "/crun", "status", "crun");
    }
  }

 private:
  Directory open(const std::string& path) {
    Directory directory = sysroot_.open(path, &watch_);
    note_denial(directory.error(), path);
    return directory;
  }

  bool note_denial(int error, const std::string& path) {
    const bool denied = error == EACCES || error == EPERM;
    if (denied && !findings_.denied) findings_.denied = sysroot_.locate(path);
    return denied;
  }

  void parse(const Directory& directory, const std::string& name,
             const std::function<void(const InputFile&)>& use) {
    FileText file = directory.read_all(name, runtime_file_limit);
    if (file.missing() || note_denial(file.error, directory.path_of(name))) return;
    const std::string path = sysroot_.locate(directory.path_of(name));
    try {
      if (file.error == EFBIG)
        throw UsageError("{} is larger than the limit of {} MiB", path, runtime_file_limit / mebibyte);
      if (!file) throw UsageError("cannot read {}: {}", path, errno_text(file.error));
      use(decode_text({path, std::move(file.text)}));
    } catch (const UsageError& error) {
      findings_.knowledge.problems.push_back({error.what(), {{"file", path}}});
    }
  }

  void add(const std::string& id, ContainerRecord record) {
    if ((record.name || record.pod) && seen_.ids.contains(id))
      findings_.knowledge.records.emplace(id, std::move(record));
  }

  void read_records(const Directory& store, const std::string& file_name, const std::string& runtime,
                    ContainerRecord (*parse_record)(const InputFile&)) {
    for (const std::string& id : store.list()) {
      if (!seen_.ids.contains(id)) continue;
      parse(store, fmt::format("{}/{}", id, file_name), [&](const InputFile& file) {
        ContainerRecord record = parse_record(file);
        record.runtime = runtime;
        add(id, std::move(record));
      });
    }
  }

  void read_runtime_root(const std::string& path, const std::string& file_name, const std::string& runtime) {
    const Directory root = open(path);
    for (const std::string& id : root.list()) {
      if (seen_.ids.contains(id)) continue;
      parse(root, fmt::format("{}/{}", id, file_name), [&](const InputFile& file) {
        for (const std::string& cgroup : parse_runtime_cgroups(file)) {
          findings_.knowledge.other_containers[cgroup] = {id, runtime};
        }
        findings_.knowledge.records[id] = {runtime, id};
      });
    }
  }

  const Sysroot& sysroot_;
  const SeenContainers& seen_;
  Watch& watch_;
  StoreFindings& findings_;
};

using StoreTask = std::function<void(StoreReader&)>;

/// The first finds containers; the others name those that were seen, best source first.
std::vector<StoreTask> store_tasks(const SeenContainers& seen) {
  std::vector<StoreTask> tasks{&StoreReader::read_bare_runtimes};
  if (seen.ids.empty()) return tasks;
  tasks.emplace_back(&StoreReader::read_docker);
  tasks.emplace_back(&StoreReader::read_containerd);
  for (const char* root : {"run/containers/storage", "var/lib/containers/storage"}) {
    tasks.emplace_back([root](StoreReader& reader) { reader.read_container_storage(root); });
  }
  tasks.emplace_back(&StoreReader::read_kubelet_logs);
  for (const unsigned uid : seen.users) {
    tasks.emplace_back([uid](StoreReader& reader) { reader.read_rootless_storage(uid); });
  }
  return tasks;
}

}  // namespace

RuntimeKnowledge read_runtime_stores(const Sysroot& sysroot, const SeenContainers& seen, Seconds timeout) {
  const std::vector<StoreTask> tasks = store_tasks(seen);
  std::vector<StoreFindings> findings(tasks.size());
  std::vector<WatchedJob> jobs;
  for (size_t i = 0; i < tasks.size(); ++i) {
    jobs.emplace_back([&, task = tasks[i], i](Watch& watch) {
      StoreReader reader(sysroot, seen, watch, findings[i]);
      task(reader);
    });
  }
  const auto hangs = run_watched(std::move(jobs), timeout);

  RuntimeKnowledge all;
  const auto complain = [&](const std::string& path, const std::string& what) {
    all.problems.push_back({what, {{"file", path}}});
  };
  std::optional<std::string> names_denied;
  for (size_t i = 0; i < tasks.size(); ++i) {
    RuntimeKnowledge& part = findings[i].knowledge;
    all.records.merge(part.records);
    all.other_containers.merge(part.other_containers);
    all.problems.insert(all.problems.end(), part.problems.begin(), part.problems.end());
    if (const auto& path = hangs[i])
      complain(sysroot.locate(*path), fmt::format("reading {} timed out", sysroot.locate(*path)));
    if (i > 0 && !names_denied) names_denied = findings[i].denied;
  }
  if (const auto& path = findings.front().denied) {
    complain(
        *path,
        fmt::format("reading {} needs root, so containers of plain runc or crun are not recognised", *path));
  }
  const auto unnamed = std::count_if(seen.ids.begin(), seen.ids.end(),
                                     [&](const std::string& id) { return !all.records.contains(id); });
  if (names_denied && unnamed > 0) {
    complain(*names_denied, fmt::format("reading {} needs root, so there is only an id for {}", *names_denied,
                                        counted(static_cast<uint64_t>(unnamed), "container")));
  }
  return all;
}

}  // namespace rdmakit
