// ibdiagnet's .pkey file: for each partition a line "GROUP PKey:0x7fff Hosts:3", and then one for each
// member.

#include "source/saved/ibdiagnet_partitions.hpp"

#include <unordered_map>

#include "base/input_file.hpp"
#include "base/line_reader.hpp"
#include "base/scanner.hpp"
#include "base/text.hpp"

namespace rdmakit {

void read_ibdiagnet_partitions(const std::string& path, Sweep& sweep) {
  std::unordered_multimap<Guid, PortId> adapters;
  for (const PortRef port : sweep.topology->ports()) {
    if (!port.node()->is_switch()) adapters.emplace(port->port_guid.value_or(port.node()->guid), port.id());
  }
  std::map<PortId, PartitionTable> tables;
  std::optional<uint64_t> partition;
  uint64_t members_due = 0;
  const auto require_all_members = [&] {
    if (members_due > 0)
      throw UsageError("the partition {:#06x} lacks some of its lines", partition.value_or(0));
  };
  const auto read_line = [&](Scanner line) {
    if (line.skip("GROUP PKey")) {
      require_all_members();
      partition = line.skip(":") ? line.hex() : std::nullopt;
      if (!partition || *partition > UINT16_MAX) throw UsageError("expected a partition such as PKey:0x7fff");
      members_due = line.skip("Hosts:") ? line.decimal().value_or(0) : 0;
      return;
    }
    const std::string membership = to_lower(line.word());
    const bool is_full = membership == "full";
    if (!is_full && membership != "part" && membership != "limited") return;
    const auto guid = line.skip_past("guid=") ? line.hex() : std::nullopt;
    if (!partition || !guid) throw UsageError("expected a member with its guid=, below a line GROUP PKey");
    members_due -= members_due > 0 ? 1 : 0;
    const PKey key = partition_of(static_cast<PKey>(*partition)) | (is_full ? full_member_bit : PKey{0});
    for (auto [port, end] = adapters.equal_range(*guid); port != end; ++port) tables[port->second].add(key);
  };
  const InputFile file = read_text_file(path, data_file_limit);
  LineReader lines(file);
  while (const auto line = lines.next()) lines.locate_errors([&] { read_line(Scanner(*line)); });
  lines.locate_errors(require_all_members);
  sweep.partitions = std::move(tables);
}

}  // namespace rdmakit
