#include <libmnl/libmnl.h>
#include <rdma/rdma_netlink.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <random>

#include "analysis/owners/holdings.hpp"
#include "analysis/owners/owners.hpp"
#include "source/netlink/rdma_netlink.hpp"
#include "unit/catch.hpp"

using namespace rdmakit;

namespace {

/// Builds what the kernel would send.
class Datagram {
 public:
  Datagram& qps(uint32_t sequence, const std::vector<uint32_t>& numbers, uint16_t flags = 0) {
    nlmsghdr* message = start(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_RES_QP_GET), sequence, flags);
    nlattr* table = mnl_attr_nest_start(message, RDMA_NLDEV_ATTR_RES_QP);
    for (const uint32_t number : numbers) {
      nlattr* row = mnl_attr_nest_start(message, RDMA_NLDEV_ATTR_RES_QP_ENTRY);
      mnl_attr_put_u32(message, RDMA_NLDEV_ATTR_RES_LQPN, number);
      mnl_attr_put_u32(message, RDMA_NLDEV_ATTR_RES_PID, number);
      mnl_attr_nest_end(message, row);
    }
    mnl_attr_nest_end(message, table);
    length_ += message->nlmsg_len;
    return *this;
  }

  Datagram& end(uint32_t sequence, int status = 0, uint16_t type = NLMSG_DONE) {
    nlmsghdr* message = start(type, sequence, 0);
    std::memcpy(mnl_nlmsg_put_extra_header(message, sizeof status), &status, sizeof status);
    length_ += message->nlmsg_len;
    return *this;
  }

  operator std::string() const { return {bytes_.data(), length_}; }

 private:
  nlmsghdr* start(uint16_t type, uint32_t sequence, uint16_t flags) {
    nlmsghdr* message = mnl_nlmsg_put_header(bytes_.data() + length_);
    message->nlmsg_type = type;
    message->nlmsg_seq = sequence;
    message->nlmsg_flags = flags;
    return message;
  }

  std::vector<char> bytes_ = std::vector<char>(1024);
  size_t length_ = 0;
};

class ScriptedKernel : public NetlinkTransport {
 public:
  explicit ScriptedKernel(std::deque<std::string> script) : script_(std::move(script)) {}

  void send(std::string_view /*datagram*/) override {}
  size_t receive(std::span<char> buffer) override {
    if (script_.empty()) throw NetlinkError(ETIMEDOUT);
    const size_t length = script_.front().copy(buffer.data(), buffer.size());
    script_.pop_front();
    return length;
  }

 private:
  std::deque<std::string> script_;
};

/// Requests 1 to 4 ask for contexts, which this kernel cannot list, and for PDs, CQs and MRs.
std::vector<Pid> threads_of_qps(std::deque<std::string> script) {
  script.insert(script.begin(), {Datagram().end(1, -EINVAL, NLMSG_ERROR), Datagram().end(2),
                                 Datagram().end(3), Datagram().end(4)});
  std::vector<Pid> threads;
  for (const RdmaObject& object :
       RdmaNetlink(std::make_unique<ScriptedKernel>(std::move(script))).objects(0)) {
    threads.push_back(object.thread.value_or(0));
  }
  return threads;
}

RdmaObject qp_of(std::optional<Pid> thread, uint32_t pd) {
  return {.kind = ObjectKind::qp, .thread = thread, .pd = pd};
}

RdmaObject pd_of(std::optional<Pid> thread, uint32_t pd, uint32_t context) {
  return {.kind = ObjectKind::pd, .thread = thread, .pd = pd, .context = context};
}

/// QPs by pid, with 0 for nobody.
std::map<Pid, uint64_t> qps_by_holder(const std::vector<Holding>& holdings) {
  std::map<Pid, uint64_t> counts;
  for (const Holding& holding : holdings)
    counts[holding.pid.value_or(0)] += holding.resources.value_or(Resources{}).qps();
  return counts;
}

}  // namespace

TEST_CASE("a dump may come in parts, repeat an object, and follow a stale answer") {
  CHECK(threads_of_qps({Datagram().qps(2, {99}).qps(5, {10, 11}), Datagram().qps(5, {11, 12}).end(5)}) ==
        std::vector<Pid>{10, 11, 12});
}

TEST_CASE("QPs are asked for with the drivers' own types, and nothing else is") {
  class Listener : public ScriptedKernel {
   public:
    explicit Listener(std::vector<bool>& asked)
        : ScriptedKernel({Datagram().end(1), Datagram().end(2), Datagram().end(3), Datagram().end(4),
                          Datagram().end(5)}),
          asked_(asked) {}
    void send(std::string_view datagram) override {
      constexpr uint16_t driver_details = 97;
      asked_.push_back(NetlinkAttributes(datagram.substr(sizeof(nlmsghdr))).u8(driver_details) == 1);
    }

   private:
    std::vector<bool>& asked_;
  };
  std::vector<bool> asked;
  RdmaNetlink(std::make_unique<Listener>(asked)).objects(0);
  CHECK(asked == std::vector<bool>{false, false, false, false, true});
}

TEST_CASE("bytes and contexts that the kernel does not tell are unknown") {
  Resources held;
  held.add({.kind = ObjectKind::mr, .kernel_module = "nvme_rdma"});
  CHECK((held.known_bytes() == 0U && held.known_contexts() == 0U));
  held.add({.kind = ObjectKind::mr, .bytes = 4096});
  CHECK((held.known_bytes() == 4096U && !held.known_contexts()));
  held.add({.kind = ObjectKind::mr});
  CHECK(!held.known_bytes());
}

TEST_CASE("an interrupted dump is read to its end and asked for again") {
  CHECK(threads_of_qps({Datagram().qps(5, {10}), Datagram().qps(5, {11}, NLM_F_DUMP_INTR), Datagram().end(5),
                        Datagram().qps(6, {10, 12}).end(6)}) == std::vector<Pid>{10, 12});
  std::deque<std::string> never_whole;
  for (uint32_t sequence = 5; sequence < 20; ++sequence)
    never_whole.push_back(Datagram().qps(sequence, {10}, NLM_F_DUMP_INTR).end(sequence));
  CHECK_THROWS_WITH(threads_of_qps(never_whole), Says(errno_text(EAGAIN)));
}

TEST_CASE("a dump that fails half way, or is cut short, is not passed off as whole") {
  CHECK_THROWS_WITH(threads_of_qps({Datagram().qps(5, {10}).end(5, -EIO)}), Says(errno_text(EIO)));
  CHECK_THROWS_WITH(threads_of_qps({std::string(Datagram().qps(5, {10})).substr(0, 20)}),
                    Says(errno_text(EBADMSG)));
}

TEST_CASE("objects follow their thread, or else the other objects of their context") {
  const ThreadFates threads{{101, {100}}, {201, {200}}, {301, {}}, {401, {.hidden = true}}};
  const std::vector<RdmaObject> objects{
      pd_of({}, 1, 1),  pd_of({}, 2, 1), qp_of(101, 1), qp_of({}, 2),  // Two PDs of one context.
      qp_of(201, 1),                                                   // Another process shares the context.
      pd_of(301, 3, 2), qp_of({}, 3),                                  // Its process has just ended.
      pd_of(401, 4, 3), qp_of({}, 4),                                  // Hidden from us.
      qp_of({}, 5),                                                    // Newer than the list of PDs.
  };
  CHECK(qps_by_holder(tally_objects("dev", objects, threads)) ==
        std::map<Pid, uint64_t>{{0, 1}, {100, 2}, {200, 1}});
}

TEST_CASE("orphans are adopted only if one cgroup alone can hold them") {
  const Census census{.processes = {{10, 0}, {11, 0}, {20, 1}}};
  const auto adopt = [&](const std::map<Pid, unsigned>& openers) {
    std::vector<Holding> holdings{{"dev", {}, "", Resources{.qps_by_state = {7}}},
                                  {"dev", 20, "", Resources{.qps_by_state = {1}, .contexts = 1}}};
    adopt_unattributed(holdings, {{"dev", openers}}, census);
    return qps_by_holder(holdings);
  };
  CHECK(adopt({{10, 1}, {11, 1}, {20, 1}}) == std::map<Pid, uint64_t>{{10, 7}, {20, 1}});
  CHECK(adopt({{20, 2}}) == std::map<Pid, uint64_t>{{20, 8}});
  CHECK(adopt({{10, 1}, {20, 2}}) == std::map<Pid, uint64_t>{{0, 7}, {20, 1}});
}

TEST_CASE("on random hosts every QP is charged once, and an exclusive device has one owner") {
  std::mt19937 random(11);
  const auto below = [&](unsigned limit) { return static_cast<unsigned>(random() % limit); };
  size_t exclusive_seen = 0;
  for (int round = 0; round < 300; ++round) {
    Census census{.placements = {{}, {"a"}, {"b"}, {"c"}, {.job = "1"}}, .home = 0};
    std::vector<NamespaceView> views;
    for (NamespaceId id = 0; id < 4; ++id) views.push_back({id, {{std::to_string(id)}}});
    std::vector<Holding> holdings;
    uint64_t held = 0;
    for (Pid pid = 1; pid <= 6; ++pid) {
      const NamespaceId netns = below(4);
      census.processes.push_back({pid, below(5), netns});
      if (below(2) == 0) continue;
      holdings.push_back(
          {std::to_string(below(5) == 0 ? below(4) : netns), pid, "", Resources{.qps_by_state = {pid}}});
      held += pid;
    }
    const NetnsMode mode = below(3) == 0 ? NetnsMode::shared : NetnsMode::exclusive;
    std::vector<Owner> owners = group_into_owners(census);
    assign_devices(owners, census, mode, views, holdings);

    uint64_t charged = 0;
    std::multiset<std::string> listed;
    std::vector<std::string> exclusive;
    for (const Owner& owner : owners) {
      for (const OwnedDevice& device : owner.devices) {
        charged += device.resources.value_or(Resources{}).qps();
        listed.insert(device.name);
        if (device.exclusive) exclusive.push_back(device.name);
      }
    }
    CHECK(charged == held);
    for (const std::string& name : exclusive)
      CHECK((mode == NetnsMode::exclusive && listed.count(name) == 1));
    exclusive_seen += exclusive.size();
  }
  CHECK(exclusive_seen > 50);
}
