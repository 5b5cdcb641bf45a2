#include "source/saved/saved_source.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "model/fabric/physical.hpp"
#include "model/fabric/port_lookup.hpp"
#include "source/saved/cable_plan_csv.hpp"
#include "source/saved/saved_file.hpp"
#include "source/saved/text_formats.hpp"
#include "store/fabric/snapshot.hpp"

namespace rdmakit {
namespace {

/// It holds text among its headers, and would be read as a muddle of all its files.
bool is_tar_archive(std::string_view bytes) {
  constexpr size_t magic_at = 257;
  return bytes.size() > magic_at && bytes.find('\0') < magic_at &&
         bytes.substr(magic_at).starts_with("ustar");
}

size_t size_limit_of(const InputFile& start) {
  if (is_snapshot_text(start.text)) return snapshot_limit;
  const auto kind = is_cable_plan(start.text) ? std::nullopt : find_text_kind(start);
  return kind ? kind->format->size_limit : saved_fabric_limit;
}

/// Hands the file to `parse`.
template <class Parse>
auto read_saved_path(const std::string& path, const Parse& parse) {
  SavedFile saved(path);
  size_t limit = std::max(snapshot_limit, ibdiagnet_csv_limit);
  InputFile file = decode_pieces(saved.name(), [&] { return saved.next_piece(limit); });
  if (is_tar_archive(file.text))
    throw UsageError("{} is a tar archive; unpack it, and name the folder or the file", file.name);

  // A format that may be larger than memory goes piece by piece.
  limit = size_limit_of(file);
  if (limit <= saved_fabric_limit) {
    // Untouched pages cost nothing, while regrowing would need twice the limit.
    file.text.reserve(std::min(saved.size().value_or(limit), limit));
    for (std::string_view piece; !(piece = file.more()).empty();) file.text += piece;
    file.more = nullptr;
  }
  return parse(file);
}

bool holds_cable_plan(const InputFile& file) {
  return !is_snapshot_text(file.text) && is_cable_plan(file.text);
}

/// Returns how many are in ports that the sweep lacks.
size_t add_modules(Sweep& sweep, const Sweep& modules) {
  size_t strangers = 0;
  const PortLookup lookup(*sweep.topology);
  PhysicalLayer layer = sweep.physical ? *sweep.physical : PhysicalLayer();
  for (const PortRef listed : modules.topology->ports()) {
    const PortRef port = lookup.find(listed);
    if (!port) ++strangers;
    if (const auto& module = readings_of(modules, listed).module; module && port)
      layer.ports[port.id()].module.emplace(*module).drop_meaningless(*port);
  }
  sweep.physical = std::make_shared<const PhysicalLayer>(std::move(layer));
  sweep.gaps.insert(sweep.gaps.end(), modules.gaps.begin(), modules.gaps.end());
  return strangers;
}

/// Trouble with this file must not cost the rest of the folder.
void add_cables_file(Sweep& sweep, const std::string& path, const Warn& warn) try {
  SavedFile saved(path);
  const InputFile file = decode_pieces(saved.name(), [&] { return saved.next_piece(ibdiagnet_csv_limit); });
  const auto kind = find_text_kind(file);
  if (!kind || kind->format->make_reader != ibdiagnet_cables_reader)
    return warn(fmt::format("{} lists no module", path));
  const Sweep modules = read_saved_text(file, *kind, warn);
  // ibdiagnet writes the file only when asked to, and leaves an old one where it is.
  constexpr std::chrono::hours longest_run{1};
  if (sweep.time && modules.time && std::chrono::abs(*sweep.time - *modules.time) > longest_run)
    return warn(
        fmt::format("{} was not read: it is from another run, at {}", path, to_local_text(*modules.time)));
  if (const size_t strangers = add_modules(sweep, modules); strangers > 0)
    warn(fmt::format("{}: skipped {} that the rest of the folder does not have", path,
                     counted(strangers, "port")));
} catch (const UsageError& error) {
  sweep.gaps.push_back({.reason = fmt::format("the modules were not read: {}", error.what())});
}

}  // namespace

Sweep SavedSource::read(const Plan& plan) {
  Sweep sweep = read_saved_path(path_, [&](const InputFile& file) {
    if (holds_cable_plan(file)) throw UsageError("{} is a cable plan, which only --expect takes", file.name);
    return parse_saved_fabric(file, warn_);
  });
  const bool wants_modules = plan.vendor == VendorData::nodes_and_ports;
  if (const auto cables = wants_modules ? cables_file_in(path_) : std::nullopt)
    add_cables_file(sweep, *cables, warn_);
  return as_planned(std::move(sweep), plan);
}

std::optional<Sweep> SavedSource::read_expected(const Plan& plan, CablePlan& cable_plan) {
  return read_saved_path(path_, [&](const InputFile& file) -> std::optional<Sweep> {
    if (!holds_cable_plan(file)) return as_planned(parse_saved_fabric(file, warn_), plan);
    read_cable_plan(file, cable_plan, warn_);
    return std::nullopt;
  });
}

}  // namespace rdmakit
