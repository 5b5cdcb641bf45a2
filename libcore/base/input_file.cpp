#include "base/input_file.hpp"

#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>

#include "base/fd.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

constexpr std::string_view utf8_mark = "\xef\xbb\xbf";
constexpr size_t utf16_unit = 2;

bool has_utf16_mark(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

class Utf16Decoder {
 public:
  /// `start` begins with a byte order mark.
  explicit Utf16Decoder(std::string_view start) {
    iconv_t opened = ::iconv_open("UTF-8", start[0] == '\xfe' ? "UTF-16BE" : "UTF-16LE");
    if (reinterpret_cast<intptr_t>(opened) == -1)
      throw Failure("cannot decode UTF-16: {}", errno_text(errno));
    converter_.reset(opened, ::iconv_close);
  }

  /// A character that is cut in two waits for the next call.
  std::string decode(std::string_view bytes) {
    waiting_ += bytes;
    char* input = waiting_.data();
    size_t input_left = waiting_.size();
    std::string text;
    std::array<char, 64 * 1024> block;
    for (;;) {
      char* output = block.data();
      size_t room = block.size();
      const bool stopped =
          ::iconv(converter_.get(), &input, &input_left, &output, &room) == static_cast<size_t>(-1);
      const int cause = stopped ? errno : 0;
      text.append(block.data(), output);
      if (cause == EILSEQ) {  // Half a surrogate pair in one name must not cost the whole file.
        text += "\ufffd";
        input += utf16_unit;
        input_left -= utf16_unit;
      } else if (cause != E2BIG) {
        waiting_.erase(0, waiting_.size() - input_left);
        return text;
      }
    }
  }

 private:
  std::shared_ptr<void> converter_;
  std::string waiting_;
};

class PieceReader {
 public:
  PieceReader(const std::string& path, size_t limit)
      : name_(path == "-" ? "standard input" : path),
        limit_(limit),
        fd_(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                        : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (!fd_ || ::fstat(fd_.get(), &status_) != 0) throw unreadable();
    check_size(static_cast<size_t>(status_.st_size));
  }

  const std::string& name() const { return name_; }
  size_t most_bytes() const {
    return S_ISREG(status_.st_mode) ? static_cast<size_t>(status_.st_size) : limit_;
  }

  std::string_view next() {
    for (;;) {
      const ssize_t length = ::read(fd_.get(), block_.data(), block_.size());
      if (length < 0 && errno == EINTR) continue;
      if (length < 0) throw unreadable();
      size_read_ += static_cast<size_t>(length);
      check_size(size_read_);
      return {block_.data(), static_cast<size_t>(length)};
    }
  }

 private:
  UnreadableInput unreadable() const {
    return UnreadableInput("cannot read {}: {}", name_, errno_text(errno));
  }
  void check_size(size_t size) const {
    if (size <= limit_) return;
    throw UnreadableInput("{} is larger than the limit of {} MiB for this kind of file", name_,
                          limit_ / mebibyte);
  }

  std::string name_;
  size_t limit_;
  Fd fd_;
  struct stat status_ {};
  size_t size_read_ = 0;
  std::array<char, 128 * 1024> block_;
};

}  // namespace

InputFile read_binary_file(const std::string& path, size_t limit) {
  PieceReader reader(path, limit);
  InputFile file{reader.name(), {}};
  // A stream's size is unknown. Untouched pages cost nothing, while regrowing would need twice the limit.
  file.text.reserve(reader.most_bytes());
  for (std::string_view piece; !(piece = reader.next()).empty();) file.text += piece;
  return file;
}

InputFile read_text_file(const std::string& path, size_t limit) {
  InputFile file = read_binary_file(path, limit);
  file.text = decode_text(std::move(file.text));
  return file;
}

std::string decode_text(std::string bytes) {
  if (has_utf16_mark(bytes)) return Utf16Decoder(bytes).decode(std::string_view(bytes).substr(utf16_unit));
  if (bytes.starts_with(utf8_mark)) bytes.erase(0, utf8_mark.size());
  return bytes;
}

InputFile open_text_file(const std::string& path, size_t limit) {
  const auto reader = std::make_shared<PieceReader>(path, limit);
  return decode_pieces(reader->name(), [reader] { return reader->next(); });
}

InputFile decode_pieces(std::string name, NextPiece next_bytes) {
  const std::string_view start = next_bytes();
  if (!has_utf16_mark(start))
    return {std::move(name), decode_text(std::string(start)), std::move(next_bytes)};

  Utf16Decoder decoder(start);
  InputFile file{std::move(name), decoder.decode(start.substr(utf16_unit))};
  file.more = [decoder, next = std::move(next_bytes), text = std::string()]() mutable {
    text.clear();
    for (std::string_view bytes; text.empty() && !(bytes = next()).empty();) text = decoder.decode(bytes);
    return std::string_view(text);
  };
  return file;
}

std::optional<std::string_view> LineReader::next() {
  while (const auto line = next_untrimmed()) {
    if (!trim(*line).empty()) return trim(*line);
  }
  return std::nullopt;
}

std::optional<std::string_view> LineReader::next_untrimmed() {
  if (rest_.empty()) return std::nullopt;
  ++line_number_;
  const std::string_view window = rest_.substr(0, longest_line + 1);
  const auto* end = std::find_if(window.begin(), window.end(), [](char c) { return c == '\n' || c == '\r'; });
  const std::string_view line = window.substr(0, static_cast<size_t>(end - window.begin()));
  if (line.size() > longest_line)
    throw error("the line is longer than the limit of {} KiB", longest_line / 1024);
  rest_.remove_prefix(line.size());
  rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<size_t>(1, rest_.size()));
  return line;
}

}  // namespace rdmakit
