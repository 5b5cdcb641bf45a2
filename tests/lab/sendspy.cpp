// A preload library between a program and libibverbs. It damages sends, and audits verbs and malloc.
//   SENDSPY_FLIP=N      flips a bit in the last byte of the Nth send
//   SENDSPY_ASTRAY=1    connects to a queue pair that does not exist, so that every packet is lost
//   SENDSPY_AUDIT=FILE  writes "name count" lines there at exit
#include <dlfcn.h>
#include <infiniband/verbs.h>

#include <atomic>
#include <cstdlib>
#include <fstream>

namespace {

/// Apart from Spy, because malloc is called before any constructor.
std::atomic<unsigned long>& allocations() {
  static std::atomic<unsigned long> count = 0;
  return count;
}

struct Spy {
  ~Spy() {
    if (const char* path = std::getenv("SENDSPY_AUDIT")) {
      std::ofstream(path) << "sends " << sends << "\ninline " << inlined << "\nsignalled " << signalled
                          << "\nregions " << regions << "\nregion_access " << region_access
                          << "\npair_access " << pair_access << "\nallocations " << allocations() << '\n';
    }
  }

  const char* flip_setting = std::getenv("SENDSPY_FLIP");
  unsigned long send_to_flip = flip_setting != nullptr ? std::strtoul(flip_setting, nullptr, 10) : 0;
  std::atomic<decltype(ibv_context_ops::post_send)> post_send = nullptr;
  std::atomic<unsigned long> sends = 0, inlined = 0, signalled = 0, regions = 0;
  std::atomic<unsigned> region_access = 0, pair_access = 0;
};

Spy& spy() {
  static Spy instance;
  return instance;
}

/// Makes sure of an audit, even of a program that never uses verbs.
const Spy& spy_from_the_start = spy();

template <class Function>
Function* original(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

int watch_sends(ibv_qp* pair, ibv_send_wr* first, ibv_send_wr** rejected) {
  for (const ibv_send_wr* request = first; request != nullptr; request = request->next) {
    if ((request->send_flags & IBV_SEND_INLINE) != 0) ++spy().inlined;
    if ((request->send_flags & IBV_SEND_SIGNALED) != 0) ++spy().signalled;
    if (++spy().sends == spy().send_to_flip)
      reinterpret_cast<unsigned char*>(request->sg_list->addr)[request->sg_list->length - 1] ^= 1;
  }
  return spy().post_send.load()(pair, first, rejected);
}

}  // namespace

// ibv_post_send is an inline call through the context's table, so that is where it can be caught.
int ibv_modify_qp(ibv_qp* qp, ibv_qp_attr* attr, int attr_mask) {
  auto& post_send = qp->context->ops.post_send;
  if (post_send != watch_sends) spy().post_send = post_send;
  post_send = watch_sends;
  if (std::getenv("SENDSPY_ASTRAY") != nullptr) attr->dest_qp_num = 0xfffff0;
  if ((attr_mask & IBV_QP_ACCESS_FLAGS) != 0) spy().pair_access |= attr->qp_access_flags;
  return original<decltype(ibv_modify_qp)>("ibv_modify_qp")(qp, attr, attr_mask);
}

#undef ibv_reg_mr
ibv_mr* ibv_reg_mr(ibv_pd* pd, void* addr, size_t length, int access) {
  ++spy().regions;
  spy().region_access |= static_cast<unsigned>(access);
  return original<decltype(ibv_reg_mr)>("ibv_reg_mr")(pd, addr, length, access);
}

extern "C" void* __libc_malloc(size_t size);
void* malloc(size_t size) noexcept {
  ++allocations();
  return __libc_malloc(size);
}
