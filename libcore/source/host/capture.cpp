#include "source/host/capture.hpp"

#include <fcntl.h>

#include <cerrno>
#include <filesystem>
#include <map>

#include "base/fd.hpp"
#include "base/sink.hpp"

namespace rdmakit {
namespace {

namespace fs = std::filesystem;

/// Rebuilds paths of one tree in another, with the links that they lead through.
class TreeMirror {
 public:
  TreeMirror(const fs::path& source, fs::path copy)
      : source_(fs::canonical(source)), copy_(std::move(copy)) {}

  void add_path(const fs::path& path) { rebuild(source_ / path, 0); }

  void add_file(const fs::path& path, std::string_view text) {
    const fs::path file = copy_of(rebuild((source_ / path).parent_path(), 0)) / path.filename();
    // Two paths may lead to one file, and they hold the same.
    const Fd fd(::open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0644));
    if (!fd) throw Failure("cannot write {}: {}", file.string(), errno_text(errno));
    Sink sink(fd.get(), file.string());
    sink.write(text);
    sink.flush();
  }

 private:
  static constexpr int most_links_in_a_row = 16;

  /// Where a path without links goes. What a link finds outside the source tree gets a corner of its own.
  fs::path copy_of(const fs::path& real) const {
    const fs::path inside = real.lexically_relative(source_);
    if (inside == ".") return copy_;
    return *inside.begin() == ".." ? copy_ / "outside" / real.relative_path() : copy_ / inside;
  }

  /// Creates the directory, and returns its path in the source without links.
  fs::path rebuild(const fs::path& path, int links) {
    if (path == source_ || !path.has_relative_path()) return path;
    if (const auto known = rebuilt_.find(path); known != rebuilt_.end()) return known->second;
    fs::path parent = rebuild(path.parent_path(), links);
    if (path.filename().empty() || path.filename() == ".") return parent;
    if (path.filename() == "..") return parent.parent_path();

    fs::path real = parent / path.filename();
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(real, not_a_link);
    if (!not_a_link && links < most_links_in_a_row) {
      const fs::path link = copy_of(real);
      real = rebuild(parent / target, links + 1);
      add_link(link, copy_of(real));
    } else if (!is_above_source(real)) {
      fs::create_directories(copy_of(real));
    }
    return rebuilt_[path] = real;
  }

  bool is_above_source(const fs::path& real) const {
    return source_.string().starts_with(real.string() + "/");
  }

  /// The link ends in its target's name even where dots alone would do, since readers go by that name.
  void add_link(const fs::path& link, const fs::path& target) const {
    if (fs::exists(fs::symlink_status(link))) return;
    fs::create_directories(link.parent_path());
    const fs::path way =
        target == copy_ ? target.lexically_relative(link.parent_path())
                        : target.parent_path().lexically_relative(link.parent_path()) / target.filename();
    fs::create_symlink(way, link);
  }

  fs::path source_;
  fs::path copy_;
  std::map<fs::path, fs::path> rebuilt_;
};

}  // namespace

void require_room_for_capture(const std::string& directory) {
  std::error_code error;
  if (fs::exists(directory, error) &&
      !(fs::is_directory(directory, error) && fs::is_empty(directory, error))) {
    throw UsageError("{} exists and is not an empty directory; name a new one", directory);
  }
}

void write_capture(const Recording& recording, const std::string& source, const CaptureLabel& label,
                   const std::string& directory) {
  try {
    fs::create_directories(directory);
    TreeMirror mirror(source, fs::canonical(directory));
    mirror.add_file(capture_label_name, capture_label_text(label));
    for (const std::string& path : recording.paths()) {
      if (!recording.files().contains(path)) mirror.add_path(path);
    }
    for (const auto& [path, text] : recording.files()) mirror.add_file(path, text);
  } catch (const fs::filesystem_error& error) {
    throw Failure("cannot write {}: {}", directory, error.code().message());
  }
}

}  // namespace rdmakit
