#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "ibkv/wire/message.hpp"

namespace rdmakit::kv {

/// The weight of each Verb. At least one is above 0.
using Mix = std::array<uint32_t, verb_names.size()>;

/// In any letter case; "delete" is del.
std::optional<Verb> parse_verb(std::string_view name);
/// Reads "set=5,get=95". What is not named weighs 0. Throws UsageError.
Mix parse_mix(std::string_view text);

}  // namespace rdmakit::kv
