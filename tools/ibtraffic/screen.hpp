#pragma once

#include <memory>

#include "ibtraffic/top_view.hpp"

namespace rdmakit::ibtraffic {

/// The terminal in full-screen mode. It is restored when this object ends, and at a crash.
class Screen {
 public:
  /// Throws Failure if curses does not know the terminal.
  Screen();

  bool shows_unicode() const { return unicode_; }
  size_t width() const;
  size_t height() const;
  void draw(const std::vector<Line>& lines) const;
  /// A character or a Key, without waiting.
  std::optional<int> next_key() const;

 private:
  std::shared_ptr<void> session_;
  bool unicode_ = false;
  bool color_ = false;
};

}  // namespace rdmakit::ibtraffic
