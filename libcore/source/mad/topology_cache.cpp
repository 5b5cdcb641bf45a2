#include "source/mad/topology_cache.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "source/mad/topology_records.hpp"

namespace rdmakit {
namespace {

class CacheCursor {
 public:
  explicit CacheCursor(std::string_view bytes) : bytes_(bytes) {}

  std::string_view take(size_t length) {
    if (bytes_.size() - offset_ < length) throw UsageError("it ends early, at byte {}", bytes_.size());
    offset_ += length;
    return bytes_.substr(offset_ - length, length);
  }
  /// Little-endian.
  template <class T>
  T number() {
    uint64_t value = 0;
    unsigned shift = 0;
    for (const char byte : take(sizeof(T)))
      value |= uint64_t{static_cast<uint8_t>(byte)} << std::exchange(shift, shift + 8);
    return static_cast<T>(value);
  }
  SmpBytes attribute() {
    SmpBytes data;
    std::copy_n(take(data.size()).begin(), data.size(), data.begin());
    return data;
  }
  bool at_end() const { return offset_ == bytes_.size(); }

 private:
  std::string_view bytes_;
  size_t offset_ = 0;
};

NodeRecord read_cached_node(CacheCursor& cursor) {
  constexpr size_t port_key_size = 9;
  NodeRecord node;
  cursor.take(3);  // LID and LMC, which PortInfo repeats.
  node.enhanced_port_0 = cursor.number<uint8_t>() != 0;
  cursor.attribute();  // SwitchInfo.
  cursor.take(10);     // GUID, type and port count, which NodeInfo repeats.
  node.node_info = cursor.attribute();
  node.description = cursor.attribute();
  cursor.take(cursor.number<uint8_t>() * port_key_size);
  return node;
}

/// The peer is still named by its port GUID.
PortRecord read_cached_port(CacheCursor& cursor) {
  PortRecord port;
  port.port_guid = cursor.number<Guid>();
  port.number = cursor.number<PortNumber>();
  cursor.take(4);  // External port number, LID and LMC.
  port.port_info = cursor.attribute();
  port.node_guid = cursor.number<Guid>();
  port.has_peer = cursor.number<uint8_t>() != 0;
  port.peer_node_guid = cursor.number<Guid>();
  port.peer_number = cursor.number<PortNumber>();
  return port;
}

TopologyRecords read_cache(CacheCursor& cursor) {
  constexpr uint32_t magic = 0x8fe7832b;
  if (cursor.number<uint32_t>() != magic) throw UsageError("it does not start like one");
  if (const auto version = cursor.number<uint32_t>(); version != 1)
    throw UsageError("its version is {}, not 1", version);
  const auto node_count = cursor.number<uint32_t>();
  const auto port_count = cursor.number<uint32_t>();
  if (std::max(node_count, port_count) > Topology::most_ports) {
    throw UsageError("it claims more nodes or ports than the limit of {}", with_commas(Topology::most_ports));
  }
  cursor.take(12);  // Where discovery started, and how far it went.

  TopologyRecords records;
  std::map<std::pair<Guid, PortNumber>, Guid> owners;
  while (records.nodes.size() < node_count) records.nodes.push_back(read_cached_node(cursor));
  while (records.ports.size() < port_count) {
    const PortRecord& port = records.ports.emplace_back(read_cached_port(cursor));
    owners.emplace(std::pair(port.port_guid, port.number), port.node_guid);
  }
  if (records.nodes.empty() || !cursor.at_end()) throw UsageError("its counts do not match its size");
  for (PortRecord& port : records.ports) {
    const auto owner = owners.find({port.peer_node_guid, port.peer_number});
    port.has_peer = port.has_peer && owner != owners.end();
    if (port.has_peer) port.peer_node_guid = owner->second;
  }
  return records;
}

}  // namespace

Sweep parse_topology_cache(const InputFile& file) {
  try {
    CacheCursor cursor(file.text);
    return sweep_from_records(read_cache(cursor));
  } catch (const UsageError& error) {
    throw UsageError("{} is not a usable topology cache: {}; write a new one with 'ibnetdiscover --cache'",
                     file.name, error.what());
  }
}

}  // namespace rdmakit
