#pragma once

#include <string_view>

#include "base/clock.hpp"
#include "format/page.hpp"

namespace rdmakit {

enum class ColorMode { automatic, always, never };

/// The colour and width that suit a descriptor.
PageStyle page_style(int fd, ColorMode color);

/// "tool: text" on stderr, safe for a terminal.
void print_message(std::string_view tool, std::string_view text) noexcept;

/// One line on stderr that is rewritten in place and erased at the end.
/// It appears only on a terminal, and only once the work has taken long enough to need it.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { erase(); }

  /// Whether it is time for show(). Cheap enough to ask in a loop.
  bool due() const { return enabled_ && SteadyClock::now() >= next_; }
  void show(std::string_view text);
  void erase() noexcept;

 private:
  bool enabled_;
  bool visible_ = false;
  SteadyTime next_;
};

}  // namespace rdmakit
