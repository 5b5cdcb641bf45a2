#include "ibkv/workload/mix.hpp"

#include "base/text.hpp"
#include "cli/option.hpp"

namespace rdmakit::kv {

std::optional<Verb> parse_verb(std::string_view name) {
  for (size_t i = 0; i < verb_names.size(); ++i) {
    if (equals_ignoring_case(name, verb_names[i])) return static_cast<Verb>(i);
  }
  return equals_ignoring_case(name, "delete") ? std::optional(Verb::del) : std::nullopt;
}

Mix parse_mix(std::string_view text) {
  constexpr uint32_t heaviest = 1'000'000;
  Mix mix{};
  std::array<bool, verb_names.size()> named{};
  for (const std::string_view item : split(text, ',')) {
    const size_t equals = item.find('=');
    const auto verb = parse_verb(trim(item.substr(0, equals)));
    if (!verb || equals == std::string_view::npos)
      throw UsageError("{} is not set=N, get=N, del=N or probe=N", excerpt(item));
    const auto index = static_cast<size_t>(*verb);
    if (std::exchange(named[index], true)) throw UsageError("{} is named twice", verb_names[index]);
    mix[index] = static_cast<uint32_t>(integer_between(item.substr(equals + 1), 0, heaviest));
  }
  if (mix == Mix{}) throw UsageError("no operation has a weight above 0");
  return mix;
}

}  // namespace rdmakit::kv
