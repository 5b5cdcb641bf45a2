#include "model/owners/owner.hpp"

#include <fmt/format.h>

#include <array>

namespace rdmakit {

std::string_view to_string(OwnerKind kind) {
  constexpr std::array<std::string_view, 4> names{"container", "job", "netns", "host"};
  return names[static_cast<size_t>(kind)];
}

std::string Owner::short_id() const {
  constexpr size_t long_id = 64;
  constexpr size_t shortened = 12;
  return id.size() == long_id ? id.substr(0, shortened) : id;
}

std::string Owner::label() const {
  if (kind == OwnerKind::host) return id;
  if (kind != OwnerKind::container) return fmt::format("{}:{}", to_string(kind), id);
  std::string name = record.name.value_or(short_id());
  if (!record.pod) return name;
  return fmt::format("{}/{}/{}", record.pod_namespace.value_or(""), *record.pod, name);
}

}  // namespace rdmakit
