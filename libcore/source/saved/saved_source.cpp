#include "source/saved/saved_source.hpp"

#include "base/text.hpp"
#include "model/fabric/physical.hpp"
#include "model/fabric/port_lookup.hpp"
#include "source/input/cable_plan_csv.hpp"
#include "source/saved/ibdiagnet_folder.hpp"
#include "source/saved/ibdiagnet_partitions.hpp"
#include "source/saved/text_formats.hpp"

namespace rdmakit {
namespace {

/// It holds text among its headers, and would be read as a muddle of all its files.
bool is_tar_archive(std::string_view bytes) {
  constexpr size_t magic_at = 257;
  return bytes.size() > magic_at && bytes.find('\0') < magic_at &&
         bytes.substr(magic_at).starts_with("ustar");
}

bool holds_cable_plan(const InputFile& file) {
  return !is_snapshot_text(file.text) && is_cable_plan(file.text);
}

InputFile open_saved_path(const std::string& path) {
  InputFile file = open_text_file(main_file_of(path), large_file_limit);
  if (is_tar_archive(file.text))
    throw UsageError("{} is a tar archive; unpack it, and name the folder or the file", file.name);
  if (is_snapshot_text(file.text)) {
    read_rest(file, large_file_limit);
  } else if (const auto kind = is_cable_plan(file.text) ? std::nullopt : find_text_kind(file);
             !kind || kind->format->size == FileSize::usual) {
    read_rest(file, data_file_limit);
  }
  return file;
}

/// A file of ibdiagnet's folder that adds to the physical layer.
struct ReadingsFile {
  const char* ending;
  std::unique_ptr<TextReader> (*make_reader)();
  std::string_view holds;
};
constexpr std::array<ReadingsFile, 2> readings_files{{
    {".cables", ibdiagnet_cables_reader, "module"},
    {".net_dump_ext", ibdiagnet_rates_reader, "bit error rate"},
}};

/// Returns how many are of ports that the sweep lacks.
size_t add_readings(Sweep& sweep, const Sweep& more) {
  size_t strangers = 0;
  const PortLookup lookup(*sweep.topology);
  PhysicalLayer layer = sweep.physical ? *sweep.physical : PhysicalLayer();
  for (const PortRef listed : more.topology->ports()) {
    const PortRef port = lookup.find(listed);
    if (!port) ++strangers;
    const PortReadings& readings = readings_of(more, listed);
    if (port && readings.module)
      drop_meaningless(layer.ports[port.id()].module.emplace(*readings.module), *port);
    if (port && readings.errors) layer.ports[port.id()].errors = readings.errors;
    if (port && readings.fec) layer.ports[port.id()].fec = readings.fec;
  }
  sweep.physical = std::make_shared<const PhysicalLayer>(std::move(layer));
  sweep.gaps.insert(sweep.gaps.end(), more.gaps.begin(), more.gaps.end());
  return strangers;
}

/// Trouble with this file must not cost the rest of the folder.
void add_readings_file(Sweep& sweep, const std::string& path, const ReadingsFile& sort,
                       const Warn& warn) try {
  const InputFile file = open_text_file(path, large_file_limit);
  const auto kind = find_text_kind(file);
  if (!kind || kind->format->make_reader != sort.make_reader)
    return warn(fmt::format("{} lists no {}", path, sort.holds));
  const Sweep more = read_saved_text(file, *kind, warn);
  // ibdiagnet writes the file only when asked to, and leaves an old one where it is.
  constexpr std::chrono::hours longest_run{1};
  if (sweep.time && more.time && std::chrono::abs(*sweep.time - *more.time) > longest_run)
    return warn(
        fmt::format("{} was not read: it is from another run, at {}", path, to_local_text(*more.time)));
  if (const size_t strangers = add_readings(sweep, more); strangers > 0)
    warn(fmt::format("{}: skipped {} that the rest of the folder does not have", path,
                     counted(strangers, "port")));
} catch (const UsageError& error) {
  sweep.gaps.push_back({.reason = fmt::format("the {}s were not read: {}", sort.holds, error.what())});
}

void add_partitions_file(Sweep& sweep, const std::string& path) try {
  read_ibdiagnet_partitions(path, sweep);
} catch (const UsageError& error) {
  sweep.gaps.push_back({.reason = fmt::format("the partitions were not read: {}", error.what())});
}

}  // namespace

Sweep SavedSource::read(const ReadPlan& plan) {
  Sweep sweep = [&] {
    const InputFile file = open_saved_path(path_);
    if (holds_cable_plan(file)) throw UsageError("{} is a cable plan, which only --expect takes", file.name);
    return parse_saved_fabric(file, warn_);
  }();
  for (const ReadingsFile& sort : readings_files) {
    const auto file =
        plan.vendor == VendorData::nodes_and_ports ? other_file_in(path_, sort.ending) : std::nullopt;
    if (file) add_readings_file(sweep, *file, sort, warn_);
  }
  if (const auto file =
          plan.partitions && sweep.partitions.empty() ? other_file_in(path_, ".pkey") : std::nullopt)
    add_partitions_file(sweep, *file);
  const bool lacks_counters =
      plan.data != Data::cabling && std::ranges::all_of(sweep.samples, &PortSample::empty);
  if (const auto file = lacks_counters ? other_file_in(path_, ".pm") : std::nullopt)
    sweep.gaps.push_back({.reason = fmt::format("the counters are only in {}, which cannot be read", *file)});
  return as_planned(std::move(sweep), plan);
}

std::optional<Sweep> SavedSource::read_expected(const ReadPlan& plan, CablePlan& cable_plan) {
  const InputFile file = open_saved_path(path_);
  if (!holds_cable_plan(file)) return as_planned(parse_saved_fabric(file, warn_), plan);
  read_cable_plan(file, cable_plan, warn_);
  return std::nullopt;
}

}  // namespace rdmakit
