#include "cli/fabric/sources.hpp"

#include <unistd.h>

#include "base/environment.hpp"
#include "base/text.hpp"
#include "source/saved/saved_subnets.hpp"
#include "source/settings/host_settings.hpp"
#include "source/settings/settings_files.hpp"

namespace rdmakit {
namespace {

/// A file of settings: one that the user named, or else one in its usual place.
struct SettingsFile {
  std::string path;
  bool is_named = false;

  SettingsFile(const std::string& named, const std::string& usual)
      : path(named.empty() ? usual : named), is_named(!named.empty()) {}

  /// Nobody asked for a usual file, so it must not stop the run.
  template <class Parse>
  std::invoke_result_t<Parse, InputFile> load(const Parse& parse, const Output& output) const {
    if (!is_named && access(path.c_str(), F_OK) != 0) return {};
    try {
      return parse(read_text_file(path));
    } catch (const UsageError& error) {
      if (is_named) throw;
      output.warn(fmt::format("{}; going on without it", error.what()));
      return {};
    }
  }
};

ManagementKeys load_keys(const FabricOptions& options, const DiagsConfig& config, const Output& output) {
  ManagementKeys keys;
  if (!options.key || !options.key_directory.empty()) {
    const std::string usual = environment_variable("OSM_CACHE_DIR", "/var/cache/opensm");
    const std::string& named = options.key_directory;
    keys.by_port_guid = SettingsFile(named.empty() ? "" : named + "/guid2mkey", usual + "/guid2mkey")
                            .load(parse_port_keys, output);
    if (!keys.by_port_guid.empty()) {
      keys.neighbors =
          SettingsFile("", (named.empty() ? usual : named) + "/neighbors").load(parse_neighbors, output);
    }
  }
  const bool config_has_key = config.key.value_or(MKey()) != MKey();
  keys.common = (options.key      ? options.key
                 : config_has_key ? config.key
                                  : key_shared_by_all(keys))
                    .value_or(MKey());
  return keys;
}

LocalFabric with_host_settings(const FabricOptions& options, const Output& output) {
  const SettingsFile file(options.diags_config, "/etc/infiniband-diags/ibdiag.conf");
  const DiagsConfig config = file.load(parse_diags_config, output);
  LocalFabric local = options.local;
  // The file's port number belongs to the file's adapter, so -C sets both aside.
  if (local.port.adapters.empty() && (!config.adapter.empty() || config.port)) {
    local.port = {config.adapter, local.port.number ? local.port.number : config.port,
                  "CA and Port in " + file.path};
  }
  local.mad.keys = std::make_shared<const ManagementKeys>(load_keys(options, config, output));
  return local;
}

class LiveSourceWithProgress : public Source {
 public:
  explicit LiveSourceWithProgress(std::unique_ptr<LiveSubnets> live) : live_(std::move(live)) {}
  Sweep read(const ReadPlan& plan) override { return read_with_progress(*live_, plan); }

 private:
  std::unique_ptr<LiveSubnets> live_;
};

template <class Live>
Sweep read_showing_progress(Live& live, const ReadPlan& plan) {
  ProgressLine progress;
  return live.read(plan, [&, start = SteadyClock::now()](size_t nodes) {
    if (!progress.due()) return;
    progress.show(fmt::format("Sweeping: {} found in {:.0f} s", counted(nodes, "node"),
                              Seconds(SteadyClock::now() - start).count()));
  });
}

}  // namespace

ReadPlan plan_for(const FabricOptions& options, Data data, const Output& output) {
  const SettingsFile file(options.name_map, "/etc/rdma/ib-node-name-map");
  const auto parse = [&](const InputFile& map) { return parse_name_map(map, output.warner()); };
  return {data, options.ports, file.load(parse, output)};
}

std::unique_ptr<Source> open_source(const std::vector<std::string>& paths, const FabricOptions& options,
                                    const Output& output) {
  if (!paths.empty()) return std::make_unique<SavedSubnets>(paths, output.warner());
  return std::make_unique<LiveSourceWithProgress>(open_live_subnets(options, output));
}

std::unique_ptr<LiveSource> open_live_source(const FabricOptions& options, const Output& output) {
  return std::make_unique<LiveSource>(settings_for(with_host_settings(options, output)));
}

std::unique_ptr<LiveSubnets> open_live_subnets(const FabricOptions& options, const Output& output) {
  return std::make_unique<LiveSubnets>(with_host_settings(options, output));
}

Sweep read_with_progress(LiveSource& live, const ReadPlan& plan) {
  return read_showing_progress(live, plan);
}

Sweep read_with_progress(LiveSubnets& live, const ReadPlan& plan) {
  return read_showing_progress(live, plan);
}

void require_a_match(const Sweep& sweep) {
  if (sweep.selected.empty() && sweep.whole) require_every_match(sweep);
}

void require_every_match(const Sweep& sweep) {
  for (const Gap& gap : sweep.gaps) {
    if (gap.kind == GapKind::not_found) {
      throw Failure(
          "{} is not on the fabric, or does not answer; 'ibfabricerr links -v' lists the names and GUIDs",
          gap.name);
    }
  }
}

}  // namespace rdmakit
