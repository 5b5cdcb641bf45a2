#include "format/table_layout.hpp"

#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "base/unicode.hpp"
#include "format/address_text.hpp"

namespace rdmakit {
namespace {

constexpr size_t column_gap = 2;
constexpr size_t narrowest_elastic = 10;
constexpr size_t narrowest_trailing = 4;

bool wraps_well(std::string_view text, size_t width) {
  constexpr size_t narrowest_paragraph = 24;
  return width >= narrowest_paragraph && std::ranges::all_of(split(text, ' '), [&](std::string_view word) {
           return display_width(word) <= width;
         });
}

}  // namespace

TableLayout::TableLayout(std::vector<Cell> cells, std::vector<size_t> widths)
    : cells_(std::move(cells)), widths_(std::move(widths)) {
  if (widths_.size() != cells_.size()) widths_.assign(cells_.size(), 0);
  narrowest_.reserve(cells_.size());
  for (const Cell cell : cells_)
    narrowest_.push_back(cell == Cell::trailing ? narrowest_trailing : narrowest_elastic);
}

void TableLayout::measure_headings(const TextOf& text_of) {
  for (size_t i = 0; i < cells_.size(); ++i) {
    const size_t width = display_width(text_of(i));
    widths_[i] = std::max(widths_[i], width);
    if (cells_[i] == Cell::trailing) narrowest_[i] = std::max(narrowest_[i], width);
  }
}

void TableLayout::measure_row(const TextOf& text_of) {
  for (size_t i = 0; i < cells_.size(); ++i) {
    const std::string text = text_of(i);
    widths_[i] = std::max(widths_[i], display_width(text));
    if (cells_[i] == Cell::address) narrowest_[i] = std::max(narrowest_[i], narrowest_address(text));
  }
}

size_t TableLayout::total_width() const {
  return std::accumulate(widths_.begin(), widths_.end(), column_gap * (widths_.size() - 1));
}

void TableLayout::fit(size_t terminal_width) {
  edge_ = terminal_width;
  // Trailing words lose nothing by it, so they give way first.
  for (size_t i = 0; i < cells_.size(); ++i) {
    if (cells_[i] == Cell::trailing && widths_[i] > narrowest_[i] && total_width() > edge_)
      widths_[i] -= std::min(total_width() - edge_, widths_[i] - narrowest_[i]);
  }
  for (size_t total = total_width(); total > edge_; --total) {
    size_t* widest = nullptr;
    for (size_t i = 0; i < cells_.size(); ++i) {
      const bool can_shrink =
          (cells_[i] == Cell::elastic || cells_[i] == Cell::address) && widths_[i] > narrowest_[i];
      if (can_shrink && (widest == nullptr || widths_[i] > *widest)) widest = &widths_[i];
    }
    if (widest == nullptr) return;
    --*widest;
  }
}

void TableLayout::write_line(Page& page, const TextOf& text_of, const ToneOf& tone_of) const {
  std::vector<size_t> below;
  size_t start = 0;
  for (size_t i = 0; i < cells_.size(); start += widths_[i++] + column_gap) {
    const std::string whole = text_of(i);
    if (cells_[i] == Cell::trailing && display_width(whole) > widths_[i]) {
      if (i + 1 == cells_.size() && below.empty() && wraps_well(whole, widths_[i]))
        return page.paragraph_to(start + widths_[i], whole, start, tone_of(i));
      below.push_back(i);
      continue;
    }
    const std::string text = cells_[i] == Cell::address ? shorten_address(whole, widths_[i])
                                                        : truncate_to_width(whole, widths_[i]);
    const bool left = cells_[i] < Cell::number;
    page.pad_to(left ? start : start + widths_[i] - display_width(text)).write(text, tone_of(i));
  }
  page.end_line();
  constexpr size_t indent_below = 4;
  for (const size_t i : below) page.paragraph_to(edge_, text_of(i), indent_below, tone_of(i));
}

}  // namespace rdmakit
