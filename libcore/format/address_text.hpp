#pragma once

#include <string>
#include <string_view>

// Shortening a printable NAME/PORT, or a cable's "NAME/PORT <-> NAME/PORT", without losing a port.
namespace rdmakit {

/// At most `width` cells, with ~ where a name was cut: "gpu-rack12~ mlx5_0/1".
std::string shorten_address(std::string_view address, size_t width);
/// The least width at which it still tells something of each name.
size_t narrowest_address(std::string_view address);

}  // namespace rdmakit
