// A fabric whose every reply is chosen by the input: any host may answer anything.
#include <algorithm>
#include <deque>

#include "base/error.hpp"
#include "rules/fabric/check.hpp"
#include "source/mad/live_source.hpp"

using namespace rdmakit;

namespace {

/// Each reply takes a line of the input: a letter for its fate, then pairs of a payload offset and a
/// byte. Once the input is used up, nothing answers.
class FuzzedTransport : public MadTransport {
 public:
  explicit FuzzedTransport(std::string_view script) : script_(script) {}

  bool send(const MadBytes& mad, const MadAddress& /*to*/, std::chrono::milliseconds /*timeout*/) override {
    const std::string_view line = script_.substr(0, script_.find('\n'));
    script_.remove_prefix(std::min(script_.size(), line.size() + 1));
    const char fate = line.empty() ? 't' : line[0];
    ReceivedMad reply{mad, fate == 's' ? 70 : mad.size(), fate == 't'};
    reply.bytes[3] = 0x81;
    if (fate >= '0' && fate <= '<') reply.bytes[5] = static_cast<uint8_t>(fate - '0');  // The status.
    for (size_t at = 1; at + 1 < line.size(); at += 2) {
      reply.bytes[64 + static_cast<uint8_t>(line[at]) % 192] = static_cast<uint8_t>(line[at + 1]);
    }
    if (fate != 'f' && fate != 'v') replies_.push_back(reply);
    return fate != 'f';
  }
  std::optional<ReceivedMad> receive(std::chrono::milliseconds /*wait*/) override {
    now_ += std::chrono::milliseconds(replies_.empty() ? 1000 : 1);
    if (replies_.empty()) return std::nullopt;
    const ReceivedMad reply = replies_.front();
    replies_.pop_front();
    return reply;
  }
  SteadyTime now() const override { return now_; }

 private:
  std::string_view script_;
  std::deque<ReceivedMad> replies_;
  SteadyTime now_;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) try {
  const std::string_view script(reinterpret_cast<const char*>(data), size);
  LiveSource live({[&](Data) { return std::make_unique<FuzzedTransport>(script); }, {.retries = 1}});
  const Sweep sweep = live.poll(live.read({Data::details_of_errors})).sweep;
  check_fabric({sweep});
  return 0;
} catch (const Failure&) {
  return 0;
}
