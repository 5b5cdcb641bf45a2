#include "source/saved/saved_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <set>

#include "base/fd.hpp"
#include "base/input_file.hpp"

namespace rdmakit {
namespace {

/// The file of ibdiagnet's folder that tells the most.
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

std::optional<std::string> cables_file_in(const std::string& path) {
  std::error_code is_absent;
  if (!std::filesystem::is_directory(path, is_absent)) return std::nullopt;
  std::filesystem::path run = best_file_in(path);
  if (run.extension() == ".gz") run.replace_extension();
  for (const char* ending : {".cables", ".cables.gz"}) {
    if (std::filesystem::path file = run; std::filesystem::exists(file.replace_extension(ending), is_absent))
      return file;
  }
  return std::nullopt;
}

void SavedFile::Close::operator()(gzFile_s* stream) const {
  gzclose(stream);
}

SavedFile::SavedFile(const std::string& path) : piece_(256 * 1024, '\0') {
  std::error_code left_to_open;
  name_ = path == "-"                                         ? "standard input"
          : std::filesystem::is_directory(path, left_to_open) ? best_file_in(path)
                                                              : path;
  Fd fd(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                    : ::open(name_.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (fd && ::fstat(fd.get(), &status) == 0) stream_.reset(gzdopen(fd.get(), "rb"));
  if (!stream_) throw UnreadableInput("cannot read {}: {}", name_, errno_text(errno));
  fd.release();
  size_on_disk_ = static_cast<size_t>(status.st_size);
}

std::optional<size_t> SavedFile::size() const {
  return size_on_disk_ > 0 && gzdirect(stream_.get()) != 0 ? std::optional(size_on_disk_) : std::nullopt;
}

std::string_view SavedFile::next_piece(size_t limit) {
  // zlib hands on a file that is not gzip as it is.
  const int length = gzread(stream_.get(), piece_.data(), static_cast<unsigned>(piece_.size()));
  int error = Z_OK;
  gzerror(stream_.get(), &error);
  if (error == Z_ERRNO) throw UnreadableInput("cannot read {}: {}", name_, errno_text(errno));
  if (error == Z_BUF_ERROR)
    throw UnreadableInput("{} is a gzip file that is cut short; copy it again", name_);
  if (length < 0) throw UnreadableInput("{} is a damaged gzip file; copy it again", name_);
  size_read_ += static_cast<size_t>(length);
  if (std::max(size_read_, size_on_disk_) > limit) {
    throw UnreadableInput("{} {} the limit of {} MiB for this kind of file", name_,
                          gzdirect(stream_.get()) != 0 ? "is larger than" : "unpacks to more than",
                          limit / mebibyte);
  }
  return {piece_.data(), static_cast<size_t>(length)};
}

}  // namespace rdmakit
