#include "source/owners/verbs_libraries.hpp"

#include "base/input_file.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

/// "mlx5" for libmlx5-rdmav34.so.
std::optional<std::string> driver_of_provider(std::string_view file) {
  const size_t end = file.find("-rdmav");
  if (!file.starts_with("lib") || end == std::string_view::npos || !file.ends_with(".so"))
    return std::nullopt;
  return std::string(file.substr(3, end - 3));
}

}  // namespace

std::optional<VerbsLibraries> find_verbs_libraries(const Directory& root, std::string_view library_path) {
  std::vector<std::string> folders;
  for (const std::string prefix : {"", "usr/", "usr/local/"}) {
    for (const char* name : {"lib", "lib64", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"})
      folders.push_back(prefix + name);
  }
  for (const std::string_view folder : split(library_path, ':'))
    folders.push_back("./" + std::string(folder));

  VerbsLibraries found;
  bool has_libc = false;
  const auto note = [&](std::string_view file) {
    has_libc = has_libc || file == "libc.so.6";
    found.has_libibverbs = found.has_libibverbs || file.starts_with("libibverbs.so");
    if (const auto driver = driver_of_provider(file)) found.installed.insert(*driver);
  };
  for (const std::string& name : folders) {
    const Directory folder = root.open(name);
    if (!folder && !folder.missing()) return std::nullopt;
    for (const std::string& file : folder.list()) note(file);
    const Directory providers = folder.open("libibverbs");
    const bool is_packaged = !name.starts_with("usr/local/") && !name.starts_with("./");
    for (const std::string& file : providers.list()) {
      if (const auto driver = driver_of_provider(file))
        (is_packaged ? found.packaged : found.installed).insert(*driver);
    }
  }
  found.shows_providers = found.has_libibverbs;
  // The linker's cache names the libraries of all other folders that it has been told of, but not their
  // providers.
  const FileText cache = root.read_regular("etc/ld.so.cache", 16 * mebibyte);
  for (const std::string_view text : split(cache.text, '\0')) note(base_name(text));
  return has_libc || found.has_libibverbs ? std::optional(found) : std::nullopt;
}

}  // namespace rdmakit
