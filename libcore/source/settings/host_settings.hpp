#pragma once

#include <optional>
#include <string>

#include "base/input_file.hpp"
#include "model/fabric/management_keys.hpp"

// The files that infiniband-diags and OpenSM keep on this host. They hold keys, so no error quotes them.
// Each parser throws UsageError with the file, line and cause.
namespace rdmakit {

struct DiagsConfig {
  std::string adapter;
  std::optional<int> port;
  std::optional<MKey> key;
};

/// ibdiag.conf: lines of `NAME=VALUE`. Only CA, Port and m_key are taken.
DiagsConfig parse_diags_config(const InputFile& file);
/// guid2mkey: lines of `0xPORT_GUID 0xKEY`. A port whose key is 0 takes any, and is left out.
decltype(ManagementKeys::by_port_guid) parse_port_keys(const InputFile& file);
/// neighbors: lines of `0xPORT_GUID:PORT 0xPORT_GUID:PORT`.
decltype(ManagementKeys::neighbors) parse_neighbors(const InputFile& file);

/// Decimal, or hexadecimal after 0x. Throws UsageError.
MKey parse_m_key(std::string_view text);
/// The key of a subnet whose ports all have the same.
std::optional<MKey> key_shared_by_all(const ManagementKeys& keys);

}  // namespace rdmakit
