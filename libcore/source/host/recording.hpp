#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace rdmakit {

/// All that a run looked at in a tree, by its path there. Threads may add to it at once.
class Recording {
 public:
  /// A directory or a link.
  void add_path(std::string path);
  void add_file(std::string path, std::string text);

  const std::set<std::string>& paths() const { return paths_; }
  const std::map<std::string, std::string>& files() const { return files_; }

 private:
  std::mutex mutex_;
  std::set<std::string> paths_;
  std::map<std::string, std::string> files_;
};

/// In place of an errno, for a read that never returned.
constexpr int read_hung = -1;

/// What a capture holds in place of a file that could not be read.
std::string failure_text(int error);
std::optional<int> recorded_failure(std::string_view text);

}  // namespace rdmakit
