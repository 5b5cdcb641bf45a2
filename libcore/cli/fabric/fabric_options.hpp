#pragma once

#include "cli/option.hpp"
#include "source/mad/local_fabric.hpp"

namespace rdmakit {

/// The options that ibfabricerr and `ibtraffic fabric` share.
struct FabricOptions {
  LocalFabric local;  ///< Without keys, and before the host's own settings are applied.
  std::optional<MKey> key;
  std::string diags_config;
  std::string key_directory;
  std::string name_map;
  PortFilter ports;

  /// The result sets this object's members.
  Options options();
  /// The same without the selection.
  Options access_options();
  /// Only the selection and the name map.
  Options naming_options();
};

}  // namespace rdmakit
