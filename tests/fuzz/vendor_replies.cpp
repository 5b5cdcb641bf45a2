// Every reply of NVIDIA's vendor class is chosen by the input. What decodes is judged, reported and stored.
#include <cstdlib>
#include <deque>

#include "report/fabric/check_report.hpp"
#include "report/fabric/nodes_report.hpp"
#include "report/fabric/phy_report.hpp"
#include "source/mad/physical_reader.hpp"
#include "store/history/sweep_sheets.hpp"

using namespace rdmakit;

namespace {

/// Each reply takes a status and 224 bytes of the input. Once that is used up, all is refused.
class FuzzedVendor : public MadTransport {
 public:
  explicit FuzzedVendor(std::span<const uint8_t> script) : script_(script) {}

  bool send(const MadBytes& mad, const MadAddress& /*to*/, std::chrono::milliseconds /*timeout*/) override {
    const bool could_clear =
        (mad[40] & 0xdf) != 0 || std::any_of(mad.begin() + 44, mad.end(), std::identity());
    if (mad[3] != IB_MAD_METHOD_GET || could_clear) std::abort();
    ReceivedMad reply{mad, mad.size()};
    reply.bytes[3] = 0x81;
    reply.bytes[5] = script_.empty() ? uint8_t{0x1c} : script_[0];
    const auto piece = script_.first(std::min<size_t>(script_.size(), 225));
    if (!piece.empty()) std::ranges::copy(piece.subspan(1), reply.bytes.begin() + 32);
    script_ = script_.subspan(piece.size());
    replies_.push_back(reply);
    return true;
  }
  std::optional<ReceivedMad> receive(std::chrono::milliseconds /*wait*/) override {
    now_ += std::chrono::milliseconds(10);
    if (replies_.empty()) return std::nullopt;
    const ReceivedMad reply = replies_.front();
    replies_.pop_front();
    return reply;
  }
  SteadyTime now() const override { return now_; }

 private:
  std::span<const uint8_t> script_;
  std::deque<ReceivedMad> replies_;
  SteadyTime now_;
};

PortRef add_end(SweepBuilder& builder, Lid lid, NodeType type) {
  const NodeRef node = builder.add_node(lid);
  builder.edit(node) = {.guid = lid, .type = type, .vendor_id = 0x02c9};
  const PortRef port = builder.add_port(node, 1);
  builder.edit(port) = {
      .number = 1, .state = PortState::active, .rate = LinkRate{4, LinkSpeed::ndr}, .lid = lid};
  return port;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedVendor transport({data, size});
  MadEngine engine(transport, {.retries = 0});
  SweepBuilder builder;
  const PortRef adapter = add_end(builder, 1, NodeType::ca);
  builder.connect(adapter, add_end(builder, 2, NodeType::switch_));
  read_physical_layer(engine, builder, VendorData::nodes_and_ports);
  const Sweep sweep = std::move(builder).finish();

  const FabricVerdict verdict = check_fabric({sweep});
  for (const Report& report : {fabric_check_report(verdict), phy_report(sweep), nodes_report(sweep)}) {
    Sink sink;
    write_json(sink, report);
    MetricWriter metrics(sink, MetricDialect::prometheus);
    report.metrics(metrics);
  }
  const Sweep stored = sweep_in(to_sheets(sweep, {}, {}));
  for (const PortRef port : sweep.topology->ports()) {
    const PortRef twin = stored.topology->find_port(port.node()->guid, 1);
    if (readings_of(sweep, port) != readings_of(stored, twin) ||
        readings_of(sweep, port.node()) != readings_of(stored, twin.node()))
      std::abort();
  }
  return 0;
}
