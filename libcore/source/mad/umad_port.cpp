#include "source/mad/umad_port.hpp"

#include <infiniband/mad.h>
#include <infiniband/umad.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

struct Candidate {
  LocalPort port;
  bool infiniband = false;
  bool link_up = false;
};

std::vector<Candidate> local_ports() {
  std::vector<Candidate> ports;
  const std::unique_ptr<umad_device_node, void (*)(umad_device_node*)> devices(umad_get_ca_device_list(),
                                                                               umad_free_ca_device_list);
  for (const umad_device_node* device = devices.get(); device != nullptr; device = device->next) {
    umad_ca_t adapter{};
    if (umad_get_ca(device->ca_name, &adapter) < 0) continue;
    const std::unique_ptr<umad_ca_t, int (*)(umad_ca_t*)> release(&adapter, umad_release_ca);
    for (const umad_port_t* port : adapter.ports) {
      if (port == nullptr) continue;
      const std::string_view layer = port->link_layer;
      ports.push_back({{device->ca_name, port->portnum, port_state_from_code(port->state)},
                       layer == "InfiniBand" || layer == "IB",
                       port_state_from_code(port->state) > PortState::down ||
                           physical_state_from_code(port->phys_state) == PhysicalState::link_up});
    }
  }
  std::sort(ports.begin(), ports.end(), [](const Candidate& a, const Candidate& b) {
    return natural_less(a.port.text(), b.port.text());
  });
  return ports;
}

[[noreturn]] void fail_to_open(const std::string& port, int error) {
  if (error == EACCES || error == EPERM) {
    throw Failure(
        "no permission to open the umad device of {}; run as root, or get access to /dev/infiniband/umad*",
        port);
  }
  throw Failure(
      "cannot open the umad device of {} ({}); run 'modprobe ib_umad', and in a container pass in "
      "/dev/infiniband",
      port, errno_text(error));
}

/// libibumad reports any failure to open the device as EIO, so look at the devices for the real cause.
int cause_of_open_failure(int reported) {
  if (errno == EACCES || errno == EPERM) return errno;
  for (int index = 0; index < UMAD_MAX_PORTS; ++index) {
    const std::string device = fmt::format("/dev/infiniband/umad{}", index);
    if (access(device.c_str(), R_OK | W_OK) != 0 && errno == EACCES) return EACCES;
  }
  return reported;
}

}  // namespace

std::string LocalPort::text() const {
  return fmt::format("{}/{}", adapter, number);
}

LocalPort choose_local_port(const std::string& adapter, std::optional<int> number) {
  umad_init();
  std::vector<Candidate> ports = local_ports();
  std::erase_if(ports, [](const Candidate& candidate) { return !candidate.infiniband; });
  if (ports.empty()) {
    throw Failure(
        "this host has no InfiniBand port; run this on a host of the fabric with its driver loaded, or use "
        "rdmastat for RoCE and EFA");
  }
  std::vector<std::string> names;
  names.reserve(ports.size());
  for (const Candidate& candidate : ports) names.push_back(candidate.port.text());
  std::erase_if(ports, [&](const Candidate& candidate) {
    return (!adapter.empty() && candidate.port.adapter != adapter) ||
           (number && candidate.port.number != *number);
  });
  if (ports.empty()) throw Failure("no InfiniBand port fits -C and -P; choose one of {}", join(names, ", "));

  const auto best = std::max_element(ports.begin(), ports.end(), [](const Candidate& a, const Candidate& b) {
    return std::pair(a.link_up, a.port.state) < std::pair(b.link_up, b.port.state);
  });
  if (!best->link_up) {
    throw Failure("port {} is down; check its cable, or choose another port with -C and -P",
                  best->port.text());
  }
  return best->port;
}

void require_access(const LocalPort& port) {
  const UmadTransport opened(port, 0);
}

UmadTransport::UmadTransport(const LocalPort& port, uint16_t pkey_index)
    : name_(port.text()),
      pkey_index_(pkey_index),
      handle_(umad_open_port(port.adapter.c_str(), port.number)) {
  if (handle_ < 0) fail_to_open(name_, cause_of_open_failure(-handle_));
  for (const int management_class : {IB_SMI_CLASS, IB_SMI_DIRECT_CLASS, IB_PERFORMANCE_CLASS}) {
    const int agent = umad_register(handle_, management_class, 1, 0, nullptr);
    if (agent < 0) {
      umad_close_port(handle_);
      throw Failure("{} may not send management packets; use a physical function, not a virtual one", name_);
    }
    agents_[static_cast<size_t>(management_class)] = agent;
  }
  // umad_size() is known only once a port is open.
  buffer_.resize((umad_size() + sizeof(MadBytes)) / sizeof(uint64_t) + 1);
}

UmadTransport::~UmadTransport() {
  umad_close_port(handle_);
}

bool UmadTransport::send(const MadBytes& mad, const MadAddress& to, std::chrono::milliseconds timeout) {
  void* umad = buffer_.data();
  std::memset(umad, 0, umad_size());
  std::memcpy(umad_get_mad(umad), mad.data(), mad.size());
  umad_set_addr(umad, to.lid, static_cast<int>(to.queue_pair), to.service_level, static_cast<int>(to.q_key));
  umad_set_pkey(umad, to.queue_pair == 0 ? 0 : pkey_index_);
  const uint8_t management_class = mad[1];
  return umad_send(handle_, agents_[management_class], umad, sizeof(MadBytes),
                   static_cast<int>(timeout.count()), 0) >= 0;
}

std::optional<ReceivedMad> UmadTransport::receive(std::chrono::milliseconds wait) {
  constexpr unsigned most_errors_in_a_row = 100;
  void* umad = buffer_.data();
  int length = sizeof(MadBytes);
  const int result = umad_recv(handle_, umad, &length, static_cast<int>(wait.count()));
  if (result == -ETIMEDOUT || result == -EWOULDBLOCK) return std::nullopt;
  if (result < 0) {
    if (++receive_errors_ < most_errors_in_a_row) return std::nullopt;
    throw Failure("cannot receive from {} ({}); was the adapter reset?", name_, errno_text(-result));
  }
  receive_errors_ = 0;
  ReceivedMad received{.length = std::min(static_cast<size_t>(length), sizeof(MadBytes)),
                       .timed_out = umad_status(umad) != 0};
  std::memcpy(received.bytes.data(), umad_get_mad(umad), received.length);
  return received;
}

}  // namespace rdmakit
