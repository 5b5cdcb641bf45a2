#pragma once

#include "model/fabric/fabric.hpp"
#include "report/report.hpp"

namespace rdmakit {

/// The fabric's gaps as problems, with its host and time.
void describe_source(Report& report, const Fabric& fabric);

/// guid, port and name.
void write_port_identity(JsonWriter& json, const FabricPort& port);
/// "peer": the far end's identity and type, or null.
void write_peer(JsonWriter& json, const FabricPort& port);
/// guid and port: the labels that every series of a port has.
Labels port_key_labels(const FabricPort& port);

Value type_value(const FabricNode& node);
Value state_value(const FabricPort& port);
Value width_value(const std::optional<LinkRate>& rate);
Value speed_value(const std::optional<LinkRate>& rate);
Value gbps_value(const std::optional<LinkRate>& rate);
Value bytes_per_second_value(const std::optional<LinkRate>& rate);
/// "4X HDR" for an active link, otherwise the port's state.
Value link_digest(const FabricPort& port);
Tone link_tone(const FabricPort& port);

/// guid, port and name of a row's port, then of its peer. Tables show the peer as "name/port".
template <class Row>
FieldTable<Row> port_identity_columns(const FabricPort& (*port_of)(const Row&)) {
  const auto of_peer = [port_of](Value (*value)(const FabricPort&)) {
    return [port_of, value](const Row& row) {
      return port_of(row).peer != nullptr ? value(*port_of(row).peer) : Value();
    };
  };
  return {
      {{"guid", Cell::text, In::csv, "The node's GUID"},
       [port_of](const Row& row) { return guid_text(port_of(row).node->guid); }},
      {{"name", Cell::elastic, In::columns, "The node's name"},
       [port_of](const Row& row) { return port_of(row).node->name; }},
      {{"port", Cell::number, In::columns, "The port's number"},
       [port_of](const Row& row) { return port_of(row).number; }},
      {{"peer", Cell::elastic, In::table, "The far end, as name/port"}, of_peer([](const FabricPort& peer) {
         return Value(fmt::format("{}/{}", peer.node->name, peer.number));
       })},
      {{"peer_guid", Cell::text, In::csv, "The far node's GUID"},
       of_peer([](const FabricPort& peer) { return Value(guid_text(peer.node->guid)); })},
      {{"peer_name", Cell::elastic, In::csv, "The far node's name"},
       of_peer([](const FabricPort& peer) { return Value(peer.node->name); })},
      {{"peer_port", Cell::number, In::csv, "The far port's number"},
       of_peer([](const FabricPort& peer) { return Value(peer.number); })},
  };
}

}  // namespace rdmakit
