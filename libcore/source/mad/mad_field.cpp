#include "source/mad/mad_field.hpp"

namespace rdmakit {
namespace {

bool is_wide(MAD_FIELDS which) {
  return which == IB_MAD_TRID_F || which == IB_MAD_MKEY_F || which == IB_NODE_GUID_F ||
         which == IB_NODE_PORT_GUID_F || which == IB_NODE_SYSTEM_GUID_F || which == IB_SMINFO_GUID_F ||
         (which >= IB_PC_EXT_XMT_BYTES_F && which < IB_PC_EXT_LAST_F) ||
         (which >= IB_PC_EXT_ERR_SYM_F && which < IB_PC_EXT_ERR_LAST_F);
}

}  // namespace

uint64_t field(std::span<const uint8_t> bytes, MAD_FIELDS which) {
  auto* data = const_cast<uint8_t*>(bytes.data());  // libibmad's getters are not const-correct.
  return is_wide(which) ? mad_get_field64(data, 0, which) : mad_get_field(data, 0, which);
}

void set_field(std::span<uint8_t> bytes, MAD_FIELDS which, uint64_t value) {
  if (is_wide(which)) {
    mad_set_field64(bytes.data(), 0, which, value);
  } else {
    mad_set_field(bytes.data(), 0, which, static_cast<uint32_t>(value));
  }
}

}  // namespace rdmakit
