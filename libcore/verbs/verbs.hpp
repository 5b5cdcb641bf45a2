#pragma once

#include <infiniband/verbs.h>

#include <memory>
#include <string_view>

#include "verbs/route.hpp"

namespace rdmakit::net {

struct VerbsDeleter {
  void operator()(ibv_device** list) const { ibv_free_device_list(list); }
  void operator()(ibv_context* context) const { ibv_close_device(context); }
  void operator()(ibv_pd* domain) const { ibv_dealloc_pd(domain); }
  void operator()(ibv_mr* region) const { ibv_dereg_mr(region); }
  void operator()(ibv_comp_channel* events) const { ibv_destroy_comp_channel(events); }
  void operator()(ibv_cq* queue) const { ibv_destroy_cq(queue); }
  void operator()(ibv_qp* pair) const { ibv_destroy_qp(pair); }
  void operator()(ibv_ah* path) const { ibv_destroy_ah(path); }
};

/// Owns an object of libibverbs.
template <class T>
using Verbs = std::unique_ptr<T, VerbsDeleter>;

/// "cannot ACTION on DEVICE", with the cause that errno holds.
[[noreturn]] void fail_to(std::string_view action, std::string_view device);

/// Takes what a verb has returned. Throws Failure for null.
template <class T>
Verbs<T> created(T* object, std::string_view action, std::string_view device) {
  if (object == nullptr) fail_to(action, device);
  return Verbs<T>(object);
}

/// Moves a queue pair to the state in `attributes`. Throws Failure.
void advance(ibv_qp* pair, ibv_qp_attr attributes, int mask, std::string_view action, const Route& route);

ibv_ah_attr path_to(const RdmaAddress& peer, const Route& route, ServiceClass service);

}  // namespace rdmakit::net
