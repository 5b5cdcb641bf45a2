#pragma once

#include <infiniband/mad.h>

#include <cstdint>
#include <span>

namespace rdmakit {

/// An attribute's bytes.
using Payload = std::span<const uint8_t>;

/// Reads a field of any width at the place where libibmad says it is.
uint64_t field(std::span<const uint8_t> bytes, MAD_FIELDS which);
void set_field(std::span<uint8_t> bytes, MAD_FIELDS which, uint64_t value);

}  // namespace rdmakit
