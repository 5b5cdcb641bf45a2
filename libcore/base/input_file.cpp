#include "base/input_file.hpp"

#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>

#include "base/fd.hpp"

namespace rdmakit {

/// zlib hands on a file that is not gzip as it is.
class FileStream {
 public:
  FileStream(const std::string& path, size_t limit)
      : name_(path == "-" ? "standard input" : path), limit_(limit) {
    Fd fd(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                      : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status {};
    if (fd && ::fstat(fd.get(), &status) == 0) stream_.reset(gzdopen(fd.get(), "rb"));
    if (!stream_) throw UnreadableInput("cannot read {}: {}", name_, errno_text(errno));
    fd.release();
    size_on_disk_ = static_cast<size_t>(status.st_size);
  }

  const std::string& name() const { return name_; }

  bool read_piece(std::string& text) {
    const int length = gzread(stream_.get(), piece_.data(), static_cast<unsigned>(piece_.size()));
    int error = Z_OK;
    gzerror(stream_.get(), &error);
    if (error == Z_ERRNO) throw UnreadableInput("cannot read {}: {}", name_, errno_text(errno));
    if (error == Z_BUF_ERROR)
      throw UnreadableInput("{} is a gzip file that is cut short; copy it again", name_);
    if (length < 0) throw UnreadableInput("{} is a damaged gzip file; copy it again", name_);
    size_read_ += static_cast<size_t>(length);
    check_size();
    text.append(piece_.data(), static_cast<size_t>(length));
    return length > 0;
  }

  void read_rest(std::string& text, size_t limit) {
    limit_ = limit;
    check_size();
    // Untouched pages cost nothing, while regrowing needs twice the size. A parser may want room at the end.
    const size_t most_bytes = size_on_disk_ > 0 && !is_packed() ? size_on_disk_ : limit;
    if (most_bytes < large_file_limit) text.reserve(most_bytes + piece_.size());
    while (read_piece(text)) continue;
  }

 private:
  bool is_packed() const { return gzdirect(stream_.get()) == 0; }
  void check_size() const {
    if (std::max(size_read_, size_on_disk_) <= limit_) return;
    throw UnreadableInput("{} {} the limit of {} MiB for this kind of file", name_,
                          is_packed() ? "unpacks to more than" : "is larger than", limit_ / mebibyte);
  }

  std::string name_;
  size_t limit_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> stream_{nullptr, gzclose_r};
  size_t size_on_disk_ = 0;
  size_t size_read_ = 0;
  std::array<char, 256 * 1024> piece_;
};

namespace {

bool has_utf16_mark(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

std::string from_utf16(InputFile& file) {
  iconv_t opened = ::iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(opened) == -1) throw Failure("cannot decode UTF-16: {}", errno_text(errno));
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, ::iconv_close);
  // Two bytes become at most three.
  std::string text(file.text.size() / 2 * 3, '\0');
  char* input = file.text.data();
  char* output = text.data();
  size_t input_left = file.text.size();
  size_t room = text.size();
  // A file that ends inside a character is cut short, which its reader notices.
  const bool is_damaged =
      ::iconv(opened, &input, &input_left, &output, &room) == static_cast<size_t>(-1) && errno != EINVAL;
  text.resize(text.size() - room);
  if (is_damaged) {
    throw UnreadableInput("{}:{}: a character is not valid UTF-16; save the file as UTF-8", file.name,
                          1 + std::ranges::count(text, '\n'));
  }
  return text;
}

InputFile open_binary_file(const std::string& path, size_t limit) {
  const auto stream = std::make_shared<FileStream>(path, limit);
  InputFile file{stream->name(), {}, stream};
  stream->read_piece(file.text);
  return file;
}

}  // namespace

InputFile read_binary_file(const std::string& path, size_t limit) {
  InputFile file = open_binary_file(path, limit);
  read_rest(file, limit);
  return file;
}

InputFile read_text_file(const std::string& path, size_t limit) {
  return decode_text(read_binary_file(path, limit));
}

InputFile open_text_file(const std::string& path, size_t limit) {
  InputFile file = open_binary_file(path, limit);
  if (has_utf16_mark(file.text)) read_rest(file, limit);
  return decode_text(std::move(file));
}

void read_rest(InputFile& file, size_t limit) {
  if (file.rest) file.rest->read_rest(file.text, limit);
  file.rest.reset();
}

bool read_piece(FileStream& stream, std::string& text) {
  return stream.read_piece(text);
}

InputFile decode_text(InputFile file) {
  constexpr std::string_view utf8_mark = "\xef\xbb\xbf";
  if (has_utf16_mark(file.text)) file.text = from_utf16(file);
  if (file.text.starts_with(utf8_mark)) file.text.erase(0, utf8_mark.size());
  return file;
}

bool is_folder(const std::string& path) {
  std::error_code left_to_open;
  return path != "-" && std::filesystem::is_directory(path, left_to_open);
}

}  // namespace rdmakit
