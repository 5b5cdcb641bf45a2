// A preload library that gives a program a host with many InfiniBand devices, which ibsim alone cannot.
//   MANY_PORTS  a folder. Its sys/ stands for /sys/class/infiniband and /sys/class/infiniband_mad, and the
//   real
//               libibumad reads that. Each port is a socket DEVICE.PORT in it, behind which support/ports.py
//               passes MADs on to a simulator. A message is the LID or the status, and then the MAD.

#include <arpa/inet.h>
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <infiniband/umad.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>

namespace {

struct Message {
  uint32_t lid_or_status = 0;
  std::array<uint8_t, 256> mad{};
};

std::string folder() {
  const char* path = std::getenv("MANY_PORTS");
  return path != nullptr ? path : "";
}

std::string redirected(const char* path) {
  return std::string_view(path).starts_with("/sys/class/infiniband") ? folder() + path : path;
}

template <class Function>
Function* original(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// The C library's own declarations are variadic, so these take its names only in the object file.
extern "C" int open_redirected(const char* path, int flags, mode_t mode) __asm__("open");
extern "C" int openat_redirected(int parent, const char* path, int flags, mode_t mode) __asm__("openat");
extern "C" DIR* opendir_redirected(const char* path) __asm__("opendir");
extern "C" int scandir_redirected(const char* path, void* list, void* filter, void* order) __asm__("scandir");

int open_redirected(const char* path, int flags, mode_t mode) {
  return original<decltype(open_redirected)>("open")(redirected(path).c_str(), flags, mode);
}

int openat_redirected(int parent, const char* path, int flags, mode_t mode) {
  return original<decltype(openat_redirected)>("openat")(parent, redirected(path).c_str(), flags, mode);
}

DIR* opendir_redirected(const char* path) {
  return original<decltype(opendir_redirected)>("opendir")(redirected(path).c_str());
}

int scandir_redirected(const char* path, void* list, void* filter, void* order) {
  return original<decltype(scandir_redirected)>("scandir")(redirected(path).c_str(), list, filter, order);
}

extern "C" int umad_open_port(const char* ca_name, int portnum) {
  sockaddr_un address{.sun_family = AF_UNIX};
  (folder() + "/" + ca_name + "." + std::to_string(portnum))
      .copy(address.sun_path, sizeof address.sun_path - 1);
  const int port = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
  if (connect(port, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0) return port;
  close(port);
  return -EIO;
}

extern "C" int umad_close_port(int portid) {
  return close(portid);
}

extern "C" int umad_register(int /*portid*/, int mgmt_class, int /*version*/, uint8_t /*rmpp*/,
                             long* /*methods*/) {
  return mgmt_class;
}

extern "C" int umad_send(int portid, int /*agentid*/, void* umad, int /*length*/, int /*timeout_ms*/,
                         int /*retries*/) {
  Message message{ntohs(static_cast<ib_user_mad_t*>(umad)->addr.lid)};
  std::memcpy(message.mad.data(), umad_get_mad(umad), message.mad.size());
  return send(portid, &message, sizeof message, MSG_NOSIGNAL) < 0 ? -EIO : 0;
}

extern "C" int umad_poll(int portid, int timeout_ms) {
  pollfd port{portid, POLLIN, 0};
  return poll(&port, 1, timeout_ms) > 0 ? 0 : -ETIMEDOUT;
}

extern "C" int umad_recv(int portid, void* umad, int* length, int timeout_ms) {
  if (umad_poll(portid, timeout_ms) < 0) return -ETIMEDOUT;
  Message message;
  if (recv(portid, &message, sizeof message, 0) <= 0) return -EIO;
  static_cast<ib_user_mad_t*>(umad)->status = message.lid_or_status;
  std::memcpy(umad_get_mad(umad), message.mad.data(), message.mad.size());
  *length = static_cast<int>(message.mad.size());
  return message.mad[1];
}
