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

/// `bytes` starts with a byte order mark. A character that the end of the file cuts in two is dropped.
std::string utf16_to_utf8(std::string bytes) {
  iconv_t opened = ::iconv_open("UTF-8", bytes[0] == '\xfe' ? "UTF-16BE" : "UTF-16LE");
  if (reinterpret_cast<intptr_t>(opened) == -1) throw Failure("cannot decode UTF-16: {}", errno_text(errno));
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, ::iconv_close);

  constexpr size_t unit = 2;
  char* input = bytes.data() + unit;
  size_t input_left = bytes.size() - unit;
  std::string text;
  std::array<char, 64 * 1024> block;
  for (;;) {
    char* output = block.data();
    size_t room = block.size();
    const bool stopped =
        ::iconv(converter.get(), &input, &input_left, &output, &room) == static_cast<size_t>(-1);
    const int cause = stopped ? errno : 0;
    text.append(block.data(), output);
    if (cause == EILSEQ) {  // Half a surrogate pair in one name must not cost the whole file.
      text += "\ufffd";
      input += unit;
      input_left -= unit;
    } else if (cause != E2BIG) {
      return text;
    }
  }
}

}  // namespace

InputFile read_binary_file(const std::string& path, size_t limit) {
  InputFile file{path == "-" ? "standard input" : path, {}};
  const auto unreadable = [&] { return UsageError("cannot read {}: {}", file.name, errno_text(errno)); };
  const auto too_large = [&] {
    return UsageError("{} is larger than the limit of {} MiB for this kind of file", file.name,
                      limit / mebibyte);
  };
  const Fd fd(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                          : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!fd || ::fstat(fd.get(), &status) != 0) throw unreadable();
  if (static_cast<size_t>(status.st_size) > limit) throw too_large();
  // A stream's size is unknown. Untouched pages cost nothing, while regrowing would need twice the limit.
  file.text.reserve(S_ISREG(status.st_mode) ? static_cast<size_t>(status.st_size) : limit);

  std::array<char, 64 * 1024> block;
  for (;;) {
    const ssize_t length = ::read(fd.get(), block.data(), block.size());
    if (length == 0) return file;
    if (length < 0 && errno == EINTR) continue;
    if (length < 0) throw unreadable();
    if (file.text.size() + static_cast<size_t>(length) > limit) throw too_large();
    file.text.append(block.data(), static_cast<size_t>(length));
  }
}

InputFile read_text_file(const std::string& path, size_t limit) {
  InputFile file = read_binary_file(path, limit);
  file.text = decode_text(std::move(file.text));
  return file;
}

std::string decode_text(std::string bytes) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) return utf16_to_utf8(std::move(bytes));
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
  return bytes;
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
