// Preload library: opening a umad port fails as it does for a user without permission. ibsim has no
// device file whose mode could be changed.
#include <cerrno>

extern "C" int umad_open_port(const char* /*adapter*/, int /*port*/) {
  errno = EACCES;
  return -EIO;
}
