#pragma once

#include <optional>

#include "ibkv/net.hpp"

namespace rdmakit::kv {

// A value is noise that follows from its key and length alone. So any client can verify what any other
// stored, and none has to remember what it wrote.

void write_value(uint64_t key, MutableBytes value);
/// The offset of the first byte that write_value() would not have written.
std::optional<size_t> first_wrong_byte(uint64_t key, Bytes value);

}  // namespace rdmakit::kv
