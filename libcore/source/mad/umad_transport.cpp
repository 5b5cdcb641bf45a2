#include "source/mad/umad_transport.hpp"

#include <infiniband/mad.h>
#include <infiniband/umad.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/error.hpp"

namespace rdmakit {
namespace {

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

void require_access(const LocalPort& port) {
  const UmadTransport opened(port, 0);
}

UmadTransport::UmadTransport(const LocalPort& port, uint16_t pkey_index)
    : name_(port.text()),
      port_guid_(port.guid),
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
  // The vendor's class is not even registered unless it is used.
  std::optional<int>& agent = agents_[management_class];
  if (!agent) agent = umad_register(handle_, management_class, 1, 0, nullptr);
  return *agent >= 0 &&
         umad_send(handle_, *agent, umad, sizeof(MadBytes), static_cast<int>(timeout.count()), 0) >= 0;
}

std::optional<ReceivedMad> UmadTransport::receive(std::chrono::milliseconds wait) {
  constexpr unsigned most_errors_in_a_row = 100;
  void* umad = buffer_.data();
  int length = sizeof(MadBytes);
  // Without a timeout, umad_recv reads without asking first whether there is anything.
  if (wait.count() == 0 && umad_poll(handle_, 0) < 0) return std::nullopt;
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
