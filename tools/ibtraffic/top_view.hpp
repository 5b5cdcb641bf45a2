#pragma once

#include <deque>
#include <map>

#include "report/traffic/rates_report.hpp"

namespace rdmakit::ibtraffic {

/// Keys that are not characters.
enum Key : int { key_up = 0x110000, key_down, key_page_up, key_page_down, key_erase };

struct Span {
  std::string text;  ///< Printable.
  Tone tone = Tone::plain;
};
using Line = std::vector<Span>;

/// What `ibtraffic top` shows and how keys change it, apart from any terminal.
class TopView {
 public:
  struct Style {
    std::string title;
    size_t unit = 0;
    bool by_node = false;
    bool unicode = true;
  };

  explicit TopView(Style style) : style_(std::move(style)) {}

  void update(TrafficRates rates, Problems problems);
  /// False if the key ends the view.
  bool press(int key);
  std::vector<Line> render(size_t width, size_t height);

 private:
  enum class Order { traffic, name, errors, wait };
  struct Layout {
    size_t name = 0;
    size_t peer = 0;  ///< With the gap before it. No column unless some row has a peer.
    size_t bar = 0;
    size_t stall = 0;  ///< No column unless some row has the share.
    size_t history = 0;
    bool roce = false;  ///< CNPs and pauses take the places of waits and stalls.
  };

  void edit_filter(int key);
  std::string peer_text(const PortRates& row) const;
  std::vector<const PortRates*> visible_rows() const;
  Layout layout_for(const std::vector<const PortRates*>& rows, size_t width) const;
  Line heading_line(const Layout& layout) const;
  Line row_line(const PortRates& row, const Layout& layout) const;
  Line status_line() const;
  std::string bar(std::optional<double> share, size_t width) const;
  std::string sparkline(const PortRates& row, size_t width) const;

  Style style_;
  std::optional<TrafficRates> ports_;
  std::vector<PortRates> nodes_;
  Problems problems_;
  /// The busier direction's rate in past intervals, newest last.
  std::map<TrafficPlace::Key, std::deque<std::optional<float>>> history_;
  Order order_ = Order::traffic;
  bool reversed_ = false;
  bool shows_peers_ = true;
  bool shows_help_ = false;
  std::string filter_;
  bool editing_filter_ = false;
  size_t first_row_ = 0;
  size_t page_rows_ = 1;
};

}  // namespace rdmakit::ibtraffic
