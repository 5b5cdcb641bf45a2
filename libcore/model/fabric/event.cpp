#include "model/fabric/event.hpp"

#include <array>

#include "base/text.hpp"

namespace rdmakit {
namespace {

constexpr std::array<std::string_view, 9> event_kind_names{
    "link_down", "link_up", "flap", "errors", "rate_change", "restart", "replaced", "cleared", "sm_change"};

}  // namespace

std::string_view to_string(EventKind kind) {
  return event_kind_names[static_cast<size_t>(kind)];
}

std::optional<EventKind> parse_event_kind(std::string_view name) {
  return enumerator_named<EventKind>(event_kind_names, name);
}

}  // namespace rdmakit
