#pragma once

#include <deque>
#include <functional>
#include <map>
#include <vector>

#include "source/mad/live_source.hpp"

namespace rdmakit::testing {

/// Hardware that does what ibsim cannot, on a clock that only moves when the engine waits.
/// It lays out its replies by byte offset, independently of libibmad's field table.
class ScriptedFabric {
 public:
  struct Node;
  struct Port {
    Node* peer = nullptr;
    PortNumber peer_port = 0;
    Lid lid = 0;
    std::map<size_t, uint8_t> port_info_bytes;  ///< Overrides; the default is active 4X HDR.
    uint64_t symbol_errors = 0;
    std::optional<uint64_t> wide_symbol_errors;  ///< If the 64-bit twin does not keep step.
    uint64_t xmit_data = 0;
    uint8_t link_downs = 0;
  };
  struct Node {
    Guid guid = 0;
    NodeType type = NodeType::ca;
    std::string name;
    std::vector<Port> ports;  ///< By number, from 0.
    uint16_t device_id = 0;
    uint16_t pma_mask = 0x1200;
    uint32_t pma_mask_2 = 0;
    uint64_t m_key = 0;
    bool enhanced_port_0 = false;
    bool fdr10 = false;
    std::chrono::microseconds service_time{0};  ///< If set, it serves one MAD at a time, each this long.
    SteadyTime busy_until;
  };
  struct Exchange {
    MadBytes request;
    MadAddress to;
    Node* node = nullptr;  ///< Null if the request leads nowhere.
    bool leaves = true;    ///< False makes send() fail.
    /// What comes back, and after how long. The script may change, drop or repeat them.
    std::vector<std::pair<std::chrono::microseconds, ReceivedMad>> replies;

    bool is_counter_query() const { return request[1] == 4; }
    uint16_t attribute() const { return static_cast<uint16_t>(request[16] << 8 | request[17]); }
    /// As the kernel reports a timeout: late, and with the request's header alone.
    void time_out();
    void answer_status(uint8_t status);
  };

  /// The first node is the local one. Each node gets LIDs and counter values that no other has.
  Node& add(NodeType type, const std::string& name, PortNumber ports);
  static void cable(Node& a, PortNumber a_port, Node& b, PortNumber b_port);
  static void unplug(Node& node, PortNumber port);

  LiveSource connect(const MadOptions& options = {});
  Sweep sweep(const MadOptions& options = {}, Data data = Data::counters) {
    return connect(options).read({data});
  }

  std::deque<Node> nodes;
  std::function<void(Exchange&)> script;
  std::vector<Exchange> log;
  SteadyTime now;

 private:
  class Transport;
  Exchange serve(const MadBytes& request, const MadAddress& to);
  std::pair<Node*, PortNumber> find_target(const MadBytes& request, const MadAddress& to);

  Lid last_lid_ = 0;
};

}  // namespace rdmakit::testing
