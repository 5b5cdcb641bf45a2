// What people type for ibfabricerr: name maps, thresholds, hostlists, acknowledgements and the
// host's own settings.
#include "base/hostlist.hpp"
#include "source/settings/acknowledgements.hpp"
#include "source/settings/host_settings.hpp"
#include "source/settings/settings_files.hpp"

using namespace rdmakit;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) try {
  if (size == 0) return 0;
  const InputFile file = decode_text({"input", std::string(data + 1, data + size)});
  if (data[0] == 'n') parse_name_map(file, [](const std::string&) {});
  if (data[0] == 't') parse_thresholds(file);
  if (data[0] == 'c') parse_diags_config(file);
  if (data[0] == 'k') parse_port_keys(file);
  if (data[0] == 'b') parse_neighbors(file);
  if (data[0] == 'a' && file.text.size() < 60)
    parse_acknowledgements(file, WallTime(), [](const std::string&) {});
  // Long ranges are slow under the sanitizers, and a unit test covers their limit.
  if (data[0] == 'h' && file.text.size() < 24) expand_hostlist(file.text);
  return 0;
} catch (const UsageError&) {
  return 0;
}
