#include "source/mad/ibnetdisc.hpp"

#include <infiniband/ibnetdisc.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <thread>

#include "base/error.hpp"
#include "base/fd.hpp"
#include "base/text.hpp"
#include "source/mad/attributes.hpp"
#include "source/mad/topology_records.hpp"
#include "source/saved/diags_messages.hpp"

namespace rdmakit {
namespace {

/// While it lives, whatever is written to stderr is kept instead.
class CapturedStderr {
 public:
  CapturedStderr() : memory_(memfd_create("stderr", MFD_CLOEXEC)), original_(dup(STDERR_FILENO)) {
    if (!memory_ || dup2(memory_.get(), STDERR_FILENO) < 0)
      throw Failure("cannot listen to libibnetdisc: {}", errno_text(errno));
  }
  CapturedStderr(const CapturedStderr&) = delete;
  CapturedStderr& operator=(const CapturedStderr&) = delete;
  ~CapturedStderr() { dup2(original_.get(), STDERR_FILENO); }

  std::string text() const {
    std::string bytes(static_cast<size_t>(std::max<off_t>(0, lseek(memory_.get(), 0, SEEK_END))), '\0');
    bytes.resize(
        static_cast<size_t>(std::max<ssize_t>(0, pread(memory_.get(), bytes.data(), bytes.size(), 0))));
    return bytes;
  }

 private:
  Fd memory_;
  Fd original_;
};

using LibraryFabric = std::unique_ptr<ibnd_fabric_t, void (*)(ibnd_fabric_t*)>;

SmpBytes copy_of(const void* attribute) {
  SmpBytes bytes;
  std::memcpy(bytes.data(), attribute, bytes.size());
  return bytes;
}

/// The node where discovery started comes first.
TopologyRecords records_of(const ibnd_fabric_t& fabric) {
  TopologyRecords records;
  for (const ibnd_node_t* node = fabric.nodes; node != nullptr; node = node->next) {
    records.nodes.push_back({copy_of(node->info), copy_of(node->nodedesc), node->smaenhsp0 != 0});
    if (node == fabric.from_node) std::swap(records.nodes.front(), records.nodes.back());
    for (int number = 0; number <= node->numports; ++number) {
      const ibnd_port_t* port = node->ports[number];
      if (port == nullptr) continue;
      const ibnd_port_t* peer = port->remoteport;
      const bool has_peer = peer != nullptr && peer->node != nullptr;
      records.ports.push_back({node->guid, port->guid, has_peer ? peer->node->guid : 0,
                               static_cast<PortNumber>(number),
                               static_cast<PortNumber>(has_peer ? peer->portnum : 0), has_peer,
                               copy_of(port->info), copy_of(port->ext_info)});
    }
  }
  return records;
}

LibraryFabric call_library(LocalPort port, const MadOptions& options) {
  ibnd_config_t config{};
  config.max_smps = options.smp_window;
  config.timeout_ms = static_cast<unsigned>(options.timeout.count());
  config.retries = std::max(1U, options.retries);  // Zero would mean the library's default.
  config.flags = IBND_CONFIG_MLX_EPI;
  config.mkey = static_cast<uint64_t>(options.keys->common);
  // The library has no deadline of its own, so it runs in a thread that can be cancelled.
  std::promise<ibnd_fabric_t*> promise;
  auto result = promise.get_future();
  std::jthread worker(
      [&] { promise.set_value(ibnd_discover_fabric(port.adapter.data(), port.number, nullptr, &config)); });
  if (options.deadline && result.wait_until(*options.deadline) == std::future_status::timeout) {
    pthread_cancel(worker.native_handle());
    throw Failure(
        "libibnetdisc had not finished at the deadline; --discovery native would report what it had read");
  }
  return {result.get(), ibnd_destroy_fabric};
}

/// Names the place of a lost SMP by following its route.
Gap locate(const Topology& topology, const LostSmp& lost) {
  Gap gap = unlocated_gap(lost);
  for (const AttributeInfo* known : attribute::of_discovery) {
    if (known->id == lost.attribute) gap.attribute = known->name;
  }
  NodeRef node(topology, NodeId{0});
  PortRef exit;
  for (const PortNumber number : lost.route) {
    exit = node ? node.port(number) : PortRef();
    node = exit && exit.peer() ? exit.peer().node() : NodeRef();
  }
  if (node) {
    gap.kind = GapKind::node_query;
    gap.guid = node->guid;
    if (lost.port != 0) gap.port = lost.port;
  } else if (exit) {
    gap.guid = exit.node()->guid;
    gap.port = exit->number;
  }
  return gap;
}

void add_lost_smps(Sweep& sweep, const std::string& messages) {
  for (const std::string_view line : split(messages, '\n')) {
    const auto lost = parse_lost_smp(line);
    if (!lost) continue;
    const Gap gap = locate(*sweep.topology, *lost);
    // The records showed the same hole, but not its route.
    std::erase_if(sweep.gaps, [&](const Gap& known) {
      return known.route.empty() && known.kind == gap.kind && known.guid == gap.guid &&
             known.port == gap.port;
    });
    sweep.gaps.push_back(gap);
  }
}

}  // namespace

Sweep discover_with_libibnetdisc(const LocalPort& port, const MadOptions& options) {
  const CapturedStderr captured;
  const LibraryFabric found = call_library(port, options);
  const std::string messages = captured.text();
  if (!found || found->nodes == nullptr) {
    const auto lines = split(messages, '\n');
    throw Failure("libibnetdisc could not discover the fabric ({}); try --discovery native",
                  lines.empty() ? "it gave no reason" : lines.back());
  }
  Sweep sweep = sweep_from_records(records_of(*found));
  add_lost_smps(sweep, messages);
  return sweep;
}

}  // namespace rdmakit
