#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/input_file.hpp"
#include "model/owners/census.hpp"

/// Parsers for the files in which container runtimes keep their state. Those for JSON throw UsageError if a
/// file is not JSON, and pass over members that are missing or of another type.
namespace rdmakit {

/// Docker's config.v2.json.
ContainerRecord parse_docker_container(const InputFile& file);
/// "data-root" in Docker's daemon.json.
std::optional<std::string> parse_docker_data_root(const InputFile& file);

/// A bundle's config.json, with the annotations of containerd, nerdctl or CRI-O.
ContainerRecord parse_bundle_annotations(const InputFile& file);

/// podman's containers.json: names by id.
std::map<std::string, std::string> parse_storage_names(const InputFile& file);

/// The cgroup paths, one per hierarchy, in runc's state.json or crun's status.
std::vector<std::string> parse_runtime_cgroups(const InputFile& file);

/// The kubelet's POD_NAMESPACE_CONTAINER-ID.log: the id, and what the name tells.
std::optional<std::pair<std::string, ContainerRecord>> parse_kubelet_log_name(std::string_view name);

/// A user's home directory in the text of /etc/passwd.
std::optional<std::string> find_home_directory(std::string passwd, unsigned uid);

}  // namespace rdmakit
