#include "cli/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

#include "base/environment.hpp"
#include "base/unicode.hpp"

namespace rdmakit {
namespace {

bool is_smart_terminal(int fd) {
  return isatty(fd) != 0 && environment_variable("TERM") != "dumb";
}

}  // namespace

PageStyle page_style(int fd, ColorMode color) {
  PageStyle style;
  style.color = color == ColorMode::always || (color == ColorMode::automatic && is_smart_terminal(fd) &&
                                               environment_variable("NO_COLOR").empty());
  winsize size{};
  if (isatty(fd) != 0 && ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
    style.terminal_width = size.ws_col;
  return style;
}

void print_message(std::string_view tool, std::string_view text) noexcept {
  try {
    std::fputs(fmt::format("{}: {}\n", tool, printable(text)).c_str(), stderr);
  } catch (const std::exception&) {
    std::fputs("out of memory\n", stderr);
  }
}

ProgressLine::ProgressLine()
    : enabled_(is_smart_terminal(STDERR_FILENO)),
      next_(SteadyClock::now() + std::chrono::milliseconds(700)) {}

void ProgressLine::show(std::string_view text) {
  if (!enabled_) return;
  const size_t width = page_style(STDERR_FILENO, ColorMode::never).terminal_width.value_or(80);
  std::fputs(fmt::format("\r{}\033[K", truncate_to_width(printable(text), width - 1)).c_str(), stderr);
  visible_ = true;
  next_ = SteadyClock::now() + std::chrono::milliseconds(200);
}

void ProgressLine::erase() noexcept {
  if (visible_) std::fputs("\r\033[K", stderr);
  visible_ = false;
}

}  // namespace rdmakit
