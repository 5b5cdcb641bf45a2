#include "ibtraffic/top_view.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.hpp"
#include "base/unicode.hpp"
#include "format/address_text.hpp"
#include "format/table_writer.hpp"
#include "ibtraffic/top_help.hpp"
#include "model/fabric/stalls.hpp"

namespace rdmakit::ibtraffic {
namespace {

constexpr size_t longest_history = 60;
constexpr size_t rate_width = 9;
constexpr size_t count_width = 7;
constexpr size_t errors_width = new_errors_heading.size() + 1;
constexpr size_t peer_gap = 2;
constexpr std::array<std::string_view, 4> order_names{"traffic", "name", "errors", "wait"};
constexpr int escape_key = 27;

std::string left(std::string_view text, size_t width) {
  std::string cell = truncate_to_width(printable(text), width);
  return cell.append(width - display_width(cell), ' ');
}

std::string right(const std::string& text, size_t width) {
  return fmt::format("{:>{}}", text, width);
}

std::string address_cell(std::string_view address, size_t width) {
  return left(shorten_address(printable(address), width), width);
}

std::string peer_cell(std::string_view address, size_t width) {
  return width > peer_gap ? left("", peer_gap) + address_cell(address, width - peer_gap) : "";
}

bool counts_bytes(const PortRates& row) {
  return row.per_second[Flow::tx_bytes] || row.per_second[Flow::rx_bytes] ||
         !row.per_second[Flow::tx_packets];
}

std::optional<float> load_of(const PortRates& row) {
  const auto& rates = row.per_second;
  const auto load = counts_bytes(row) ? std::max(rates[Flow::tx_bytes], rates[Flow::rx_bytes])
                                      : std::max(rates[Flow::tx_packets], rates[Flow::rx_packets]);
  return load ? std::optional(static_cast<float>(*load)) : std::nullopt;
}

}  // namespace

void TopView::update(TrafficRates rates, Problems problems) {
  problems_ = std::move(problems);
  nodes_ = rates.rows;
  sum_by_node(nodes_);
  ports_ = std::move(rates);
  // Rebuilt each time, so that ports that have gone leave nothing behind.
  auto old = std::exchange(history_, {});
  for (const auto* rows : {&ports_->rows, &nodes_}) {
    for (const PortRates& row : *rows) {
      auto& past = history_[row.place.key()] = std::move(old[row.place.key()]);
      past.push_back(load_of(row));
      if (past.size() > longest_history) past.pop_front();
    }
  }
}

bool TopView::press(int key) {
  if (editing_filter_) {
    edit_filter(key);
    return true;
  }
  if (std::exchange(shows_help_, false)) return key != 'q';
  switch (key) {
    case 'q':
      return false;
    case '?':
    case 'h':
      shows_help_ = true;
      break;
    case 'p':
      shows_peers_ = !shows_peers_;
      break;
    case 's':
      order_ = static_cast<Order>((static_cast<size_t>(order_) + 1) % order_names.size());
      break;
    case 'r':
      reversed_ = !reversed_;
      break;
    case 'n':
      style_.by_node = !style_.by_node;
      break;
    case 'u':
      style_.unit = (style_.unit + 1) % rate_units.size();
      break;
    case '/':
      editing_filter_ = true;
      [[fallthrough]];
    case escape_key:
      filter_.clear();
      break;
    case key_up:
      first_row_ -= std::min<size_t>(first_row_, 1);
      break;
    case key_down:
      ++first_row_;
      break;
    case key_page_up:
      first_row_ -= std::min(first_row_, page_rows_);
      break;
    case key_page_down:
      first_row_ += page_rows_;
      break;
    default:
      break;
  }
  return true;
}

void TopView::edit_filter(int key) {
  if (key == '\n' || key == escape_key) editing_filter_ = false;
  if (key == escape_key) filter_.clear();
  if (key == key_erase && !filter_.empty()) filter_.pop_back();
  if (key >= ' ' && key <= '~') filter_ += static_cast<char>(key);
  first_row_ = 0;
}

std::vector<const PortRates*> TopView::visible_rows() const {
  if (!ports_) return {};
  auto rows = pointers_to(style_.by_node ? nodes_ : ports_->rows);
  const std::string wanted = to_lower(filter_);
  std::erase_if(rows, [&](const PortRates* row) {
    return to_lower(row->place.address() + "\n" + peer_text(*row)).find(wanted) == std::string::npos;
  });
  std::stable_sort(rows.begin(), rows.end(), [&](const PortRates* a, const PortRates* b) {
    if (order_ == Order::errors) return a->errors > b->errors;
    if (order_ == Order::wait)
      return std::pair(a->per_second[Flow::tx_wait], a->paused()) >
             std::pair(b->per_second[Flow::tx_wait], b->paused());
    return order_ == Order::traffic && is_busier(a->per_second, b->per_second);
  });
  if (reversed_) std::reverse(rows.begin(), rows.end());
  return rows;
}

std::string TopView::peer_text(const PortRates& row) const {
  return shows_peers_ && row.peer ? row.peer->address() : "";
}

/// Names come first, then the bars, then the history.
TopView::Layout TopView::layout_for(const std::vector<const PortRates*>& rows, size_t width) const {
  constexpr size_t shortest_bar = 3;
  constexpr size_t room_for_history = 16;
  Layout layout{.name = 8};
  for (const PortRates* row : rows) {
    layout.name = std::max(layout.name, display_width(printable(row->place.address())));
    if (const std::string peer = peer_text(*row); !peer.empty())
      layout.peer = std::max(layout.peer, peer_gap + display_width(printable(peer)));
    layout.roce = layout.roce || row->is_roce;
    if (row->stalled || row->is_roce) layout.stall = count_width + 1;
  }
  size_t room = std::max<size_t>(width, 56) - 2 * rate_width - count_width - errors_width - layout.stall - 3;
  const size_t beside_name = layout.peer > 0 ? layout.peer : room_for_history;
  layout.name = std::min(layout.name, room - std::min(beside_name, room / 2));
  layout.peer = std::min(layout.peer, room - layout.name);
  room -= layout.name + layout.peer;
  if (room >= room_for_history) {
    layout.bar = std::min<size_t>(20, room * 3 / 10);
    layout.history = std::min(longest_history, room - 2 * layout.bar);
  } else if (room >= 2 * shortest_bar) {
    layout.bar = room / 2;
  }
  return layout;
}

std::vector<Line> TopView::render(size_t width, size_t height) {
  if (shows_help_) return help_screen();
  const auto rows = visible_rows();
  page_rows_ = std::max<size_t>(height, 4) - 3;
  first_row_ = std::min(first_row_, rows.size() - std::min(rows.size(), page_rows_));
  const Layout layout = layout_for(rows, width);
  std::vector<Line> lines{
      {{style_.title, Tone::strong},
       {ports_ ? fmt::format("  {}, by {}{}", counted(rows.size(), style_.by_node ? "node" : "port"),
                             order_names[static_cast<size_t>(order_)], reversed_ ? ", reversed" : "")
               : "  measuring..."},
       {filter_.empty() ? "" : fmt::format(", matching '{}'", filter_)}},
      heading_line(layout)};
  for (size_t i = first_row_; i < rows.size() && i < first_row_ + page_rows_; ++i)
    lines.push_back(row_line(*rows[i], layout));
  lines.resize(page_rows_ + 2);
  lines.push_back(status_line());
  return lines;
}

Line TopView::heading_line(const Layout& layout) const {
  std::string text = left(style_.by_node ? "NODE" : "PORT", layout.name) + peer_cell("PEER", layout.peer);
  for (const std::string_view side : {"TX", "RX"})
    text += right(fmt::format("{} {}", side, rate_units[style_.unit].label), rate_width) +
            left("", layout.bar + 1);
  text += right(layout.roce ? "CNP/s" : "WAIT/s", count_width);
  if (layout.stall > 0) text += right(layout.roce ? "PAUSED" : "STALL%", layout.stall);
  text += right(std::string(new_errors_heading), errors_width) + " " + left("HISTORY", layout.history);
  return {{text, Tone::strong}};
}

Line TopView::row_line(const PortRates& row, const Layout& layout) const {
  Line line{{address_cell(row.place.address(), layout.name)},
            {peer_cell(peer_text(row), layout.peer), Tone::faint}};
  for (const auto& [bytes, packets] :
       {std::pair(Flow::tx_bytes, Flow::tx_packets), std::pair(Flow::rx_bytes, Flow::rx_packets)}) {
    const auto share = row.utilization(bytes);
    const std::string rate =
        counts_bytes(row) ? cell_text(rate_units[style_.unit].of(row.per_second[bytes]), Cell::decimal,
                                      row.is_lower_bound[bytes])
                          : cell_text(row.per_second[packets], Cell::count, row.is_lower_bound[packets]);
    line.push_back({right(rate, rate_width) + " "});
    line.push_back(counts_bytes(row) ? Span{bar(share, layout.bar), share > 0.9 ? Tone::warning : Tone::good}
                                     : Span{left("pkt/s", layout.bar)});
  }
  line.push_back({right(cell_text(layout.roce ? row.cnps_per_second() : row.per_second[Flow::tx_wait],
                                  Cell::count, row.is_lower_bound[Flow::tx_wait]),
                        count_width)});
  if (layout.roce) {
    line.push_back({right(cell_text(paused_text(row), Cell::text), layout.stall), paused_tone(row)});
  } else if (layout.stall > 0) {
    line.push_back(
        {right(cell_text(row.stalled, Cell::percent, row.is_lower_bound[Flow::tx_wait]), layout.stall),
         row.stalled >= noticeable_stall ? Tone::warning : Tone::plain});
  }
  line.push_back({right(cell_text(row.errors, Cell::count, row.errors_are_lower_bound), errors_width) + " ",
                  row.risen_faults.empty() ? Tone::plain : Tone::critical});
  line.push_back({sparkline(row, layout.history)});
  return line;
}

Line TopView::status_line() const {
  if (editing_filter_)
    return {{"Filter: " + filter_, Tone::strong}, {"   Enter keeps it, Esc drops it", Tone::faint}};
  if (problems_.empty())
    return {{"q quit  ? help  s sort  r reverse  / filter  n by node  u units", Tone::faint}};
  return {{"q quit  ? help  ", Tone::faint},
          {fmt::format("{}: {}", counted(problems_.size(), "problem"), printable(problems_[0].error)),
           Tone::warning}};
}

std::string TopView::bar(std::optional<double> share, size_t width) const {
  if (!share) return left("", width);
  const auto filled = static_cast<size_t>(std::lround(std::min(*share, 1.0) * static_cast<double>(width)));
  std::string text;
  for (size_t cell = 0; cell < width; ++cell)
    text += cell < filled ? (style_.unicode ? "█" : "#") : (style_.unicode ? "·" : ".");
  return text;
}

/// To the scale of the link, or of the row's own peak where the link's rate or the bytes are unknown.
std::string TopView::sparkline(const PortRates& row, size_t width) const {
  constexpr std::array<std::string_view, 8> blocks{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr std::string_view letters = "_.-:=+*#";
  const auto& past = history_.at(row.place.key());
  const auto first = past.end() - static_cast<ptrdiff_t>(std::min(width, past.size()));
  double full = counts_bytes(row) ? row.capacity.value_or(0) : 0;
  for (auto load = first; load != past.end(); ++load) full = std::max<double>(full, load->value_or(0));
  std::string text;
  for (auto load = first; load != past.end(); ++load) {
    const auto level = full > 0 ? static_cast<size_t>(std::lround(load->value_or(0) / full * 7)) : 0;
    text += !*load ? " " : style_.unicode ? blocks[level] : letters.substr(level, 1);
  }
  return text;
}

}  // namespace rdmakit::ibtraffic
