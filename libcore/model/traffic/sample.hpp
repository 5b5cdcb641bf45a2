#pragma once

#include <array>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/clock.hpp"
#include "model/fabric/hardware.hpp"
#include "model/host/ethernet.hpp"
#include "model/problem.hpp"
#include "model/sample.hpp"

namespace rdmakit {

enum class Flow : uint8_t { tx_bytes, rx_bytes, tx_packets, rx_packets, tx_wait };
inline constexpr std::array flows{Flow::tx_bytes, Flow::rx_bytes, Flow::tx_packets, Flow::rx_packets,
                                  Flow::tx_wait};

template <class T>
class PerFlow {
 public:
  T& operator[](Flow flow) { return values_[static_cast<size_t>(flow)]; }
  const T& operator[](Flow flow) const { return values_[static_cast<size_t>(flow)]; }

 private:
  std::array<T, flows.size()> values_{};
};

/// A local port, a port of the fabric, or all ports of a node.
struct TrafficPlace {
  std::string name;  ///< A local device's name, or a node's.
  std::optional<uint64_t> guid;
  std::optional<unsigned> port;
  std::string label;  ///< On the front panel.

  using Key = std::tuple<std::optional<uint64_t>, std::string, std::optional<unsigned>>;
  /// A node that has a GUID stays the same under a new name.
  Key key() const { return {guid, guid ? "" : name, port}; }
  /// "mlx5_0/1", "leaf7/3", or by its label "leaf7/1/2/1".
  std::string address() const { return port ? port_address(name, *port, label) : name; }
};

/// One port's totals at one moment. What could not be read is absent.
struct TrafficPort {
  TrafficPlace place;
  std::optional<TrafficPlace> peer;
  TrafficPlace node;  ///< What --by node sums it into.
  /// Bytes per second that the link can carry each way: 0 if it is down, nothing if unknown.
  std::optional<double> capacity;
  /// The bytes that it could send in one count of waiting, if its chip's tick is known.
  std::optional<double> bytes_per_wait;
  Sample<Flow> totals;
  Sample<std::string_view> faults;  ///< The counters whose rise is a fault, by their names in the catalogue.
  bool faults_are_partial = false;  ///< One that the port has could not be read.
  bool faults_are_fresh = true;  ///< If not, they repeat the last reading, for the next fresh one to follow.
  /// Of a RoCE port: its CNPs, and its physical ports' pauses, each with its own time. Pauses are read with
  /// the faults.
  EthernetSample congestion;
  LinkSamples links;

  bool is_roce() const { return !congestion.empty() || !links.empty(); }
};

struct TrafficReading {
  std::optional<std::string> host;  ///< If it is not this one.
  SteadyTime time;
  std::vector<TrafficPort> ports;
  Problems problems;
  std::vector<std::string> notes;
};

}  // namespace rdmakit
