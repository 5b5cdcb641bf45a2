#include "source/saved/ibdiagnet_folder.hpp"

#include <filesystem>
#include <set>

#include "base/input_file.hpp"

namespace rdmakit {
namespace {

std::string best_file_in(const std::string& folder) try {
  for (const std::string ending : {".db_csv", ".db_csv.gz", ".ibnetdiscover", ".ibnetdiscover.gz"}) {
    std::set<std::string> found;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      const std::string name = entry.path().filename();
      if (name.ends_with(ending) && !name.starts_with('.')) found.insert(entry.path());
    }
    if (found.size() > 1) {
      throw UsageError("{} holds several runs of ibdiagnet; name one file, such as {}", folder,
                       *found.begin());
    }
    if (!found.empty()) return *found.begin();
  }
  throw UnreadableInput("{} is a folder without ibdiagnet's .db_csv or .ibnetdiscover file", folder);
} catch (const std::filesystem::filesystem_error& error) {
  throw UsageError("cannot read {}: {}", folder, error.code().message());
}

}  // namespace

std::string main_file_of(const std::string& path) {
  return is_folder(path) ? best_file_in(path) : path;
}

std::optional<std::string> other_file_in(const std::string& path, const std::string& ending) {
  if (!is_folder(path)) return std::nullopt;
  std::error_code is_absent;
  std::filesystem::path run = best_file_in(path);
  if (run.extension() == ".gz") run.replace_extension();
  for (const std::string& whole : {ending, ending + ".gz"}) {
    if (std::filesystem::path file = run; std::filesystem::exists(file.replace_extension(whole), is_absent))
      return file;
  }
  return std::nullopt;
}

}  // namespace rdmakit
