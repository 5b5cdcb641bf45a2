#include "source/mad/umad_transport.hpp"

#include <infiniband/mad.h>
#include <infiniband/umad.h>
#include <poll.h>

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

UmadPort::UmadPort(const LocalPort& port, std::initializer_list<uint8_t> management_classes)
    : name_(port.text()), handle_(umad_open_port(port.adapter.c_str(), port.number)) {
  if (handle_ < 0) fail_to_open(name_, cause_of_open_failure(-handle_));
  for (const uint8_t management_class : management_classes) {
    const int agent = umad_register(handle_, management_class, 1, 0, nullptr);
    if (agent < 0) {
      umad_close_port(handle_);
      throw Failure("{} may not send management packets; use a physical function, not a virtual one", name_);
    }
    agents_[management_class] = agent;
  }
  // umad_size() is known only once a port is open.
  buffer_.resize((umad_size() + sizeof(MadBytes)) / sizeof(uint64_t) + 1);
}

UmadPort::~UmadPort() {
  umad_close_port(handle_);
}

int UmadPort::descriptor() const {
  return umad_get_fd(handle_);
}

bool UmadPort::send(const MadBytes& mad, const MadAddress& to, uint16_t pkey_index,
                    std::chrono::milliseconds timeout) {
  void* umad = buffer_.data();
  std::memset(umad, 0, umad_size());
  std::memcpy(umad_get_mad(umad), mad.data(), mad.size());
  umad_set_addr(umad, to.lid, static_cast<int>(to.queue_pair), to.service_level, static_cast<int>(to.q_key));
  umad_set_pkey(umad, to.queue_pair == 0 ? 0 : pkey_index);
  const uint8_t management_class = mad[1];
  // The vendor's class is not even registered unless it is used.
  std::optional<int>& agent = agents_[management_class];
  if (!agent) agent = umad_register(handle_, management_class, 1, 0, nullptr);
  return *agent >= 0 &&
         umad_send(handle_, *agent, umad, sizeof(MadBytes), static_cast<int>(timeout.count()), 0) >= 0;
}

std::optional<ReceivedMad> UmadPort::receive(std::chrono::milliseconds wait) {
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

UmadTransport::UmadTransport(LocalPort port, uint16_t pkey_index)
    : port_(std::move(port)), pkey_index_(pkey_index) {
  using Classes = std::initializer_list<uint8_t>;
  if (port_.has_smi()) {
    smi_ = std::make_unique<UmadPort>(port_.for_smps(), Classes{IB_SMI_CLASS, IB_SMI_DIRECT_CLASS});
    data_ = std::make_unique<UmadPort>(port_, Classes{IB_PERFORMANCE_CLASS});
  } else {
    data_ =
        std::make_unique<UmadPort>(port_, Classes{IB_SMI_CLASS, IB_SMI_DIRECT_CLASS, IB_PERFORMANCE_CLASS});
  }
}

bool UmadTransport::send(const MadBytes& mad, const MadAddress& to, std::chrono::milliseconds timeout) {
  return (smi_ && to.queue_pair == 0 ? smi_ : data_)->send(mad, to, pkey_index_, timeout);
}

std::optional<ReceivedMad> UmadTransport::receive(std::chrono::milliseconds wait) {
  if (!smi_) return data_->receive(wait);
  std::array<pollfd, 2> devices{{{smi_->descriptor(), POLLIN, 0}, {data_->descriptor(), POLLIN, 0}}};
  if (::poll(devices.data(), devices.size(), static_cast<int>(wait.count())) <= 0) return std::nullopt;
  return (devices[0].revents != 0 ? smi_ : data_)->receive(std::chrono::milliseconds(1));
}

}  // namespace rdmakit
