#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <utility>

namespace rdmakit {

/// Buffered output to a descriptor, or to memory. A failed write throws Failure.
class Sink {
 public:
  /// Keeps everything, for contents().
  Sink() = default;
  /// `name` is for error messages. The descriptor stays the caller's.
  Sink(int fd, std::string name) : fd_(fd), name_(std::move(name)) {}

  void write(std::string_view text) {
    buffer_.append(text);
    if (buffer_.size() >= flush_size) flush();
  }
  void write(char c) { buffer_.push_back(c); }
  void write_spaces(size_t count) { buffer_.append(count, ' '); }
  void write_number(uint64_t number) {
    const fmt::format_int digits(number);
    write({digits.data(), digits.size()});
  }
  void flush();

  const std::string& contents() const { return buffer_; }

 private:
  static constexpr size_t flush_size = 64 * 1024;
  int fd_ = -1;
  std::string name_;
  std::string buffer_;
};

}  // namespace rdmakit
