#include "format/address_text.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/unicode.hpp"

namespace rdmakit {
namespace {

constexpr std::string_view between_ends = " <-> ";
constexpr size_t shortest_name = 8;

/// Where " port 3", "/3" or the label "/1/2/1" starts. Names have slashes too, but no bare numbers between
/// them.
size_t start_of_port(std::string_view address) {
  if (const size_t in_words = address.rfind(" port "); in_words != std::string_view::npos) return in_words;
  size_t start = address.rfind('/');
  if (start == std::string_view::npos) return address.size();
  while (start > 0) {
    const size_t earlier = address.rfind('/', start - 1);
    if (earlier == std::string_view::npos || !parse_integer(address.substr(earlier + 1, start - earlier - 1)))
      break;
    start = earlier;
  }
  return start;
}

std::string shorten_end(std::string_view address, size_t width) {
  const size_t port = start_of_port(address);
  // The last word of "HOST DEVICE" tells a host's adapters apart, so it stays if there is room.
  const size_t device = address.substr(0, port).rfind(' ');
  const bool keeps_device =
      device != std::string_view::npos && display_width(address.substr(device)) + shortest_name <= width;
  const size_t cut = keeps_device ? device : port;
  const size_t kept = display_width(address.substr(cut));
  if (kept >= width) return truncate_to_width(address, width);
  return truncate_to_width(address.substr(0, cut), width - kept).append(address.substr(cut));
}

size_t narrowest_end(std::string_view address) {
  return std::min(display_width(address),
                  shortest_name + display_width(address.substr(start_of_port(address))));
}

}  // namespace

std::string shorten_address(std::string_view address, size_t width) {
  if (display_width(address) <= width) return std::string(address);
  const size_t middle = address.find(between_ends);
  if (middle == std::string_view::npos || width <= between_ends.size()) return shorten_end(address, width);
  const std::string_view far = address.substr(middle + between_ends.size());
  const size_t room = width - between_ends.size();
  const std::string near =
      shorten_end(address.substr(0, middle), room - std::min(display_width(far), room / 2));
  return std::string(near).append(between_ends).append(shorten_end(far, room - display_width(near)));
}

size_t narrowest_address(std::string_view address) {
  const size_t middle = address.find(between_ends);
  if (middle == std::string_view::npos) return narrowest_end(address);
  return narrowest_end(address.substr(0, middle)) + between_ends.size() +
         narrowest_end(address.substr(middle + between_ends.size()));
}

}  // namespace rdmakit
