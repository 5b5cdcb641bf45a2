#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.hpp"

namespace rdmakit {

/// How a job marks the calls that may never return, such as a read that waits for dead firmware.
class Watch {
 public:
  /// If `call` outlasts the timeout, the job is abandoned: it only unwinds when the call returns, and its
  /// starter may be long gone by then. So `call` must touch nothing but the job's own local variables.
  template <class Call>
  auto blocking(std::string_view place, const Call& call) {
    begin_call(place);
    std::optional<decltype(call())> result;
    try {
      result.emplace(call());
    } catch (...) {
      end_call();
      throw;
    }
    end_call();
    return std::move(*result);
  }

  /// Ends the job at once, as if it had hung at `place`.
  [[noreturn]] void give_up(std::string_view place);

 private:
  friend class WatchedPool;

  void begin_call(std::string_view place);
  void end_call();

  std::mutex mutex_;
  std::string place_;
  std::optional<SteadyTime> blocked_since_;
  bool hung_ = false;
};

using WatchedJob = std::function<void(Watch&)>;

/// Runs jobs on a few threads, and returns for each the place at which it hung, if it did. What such a job
/// had written until then stands. However many jobs hang, the wait is about one timeout.
std::vector<std::optional<std::string>> run_watched(std::vector<WatchedJob> jobs, Seconds timeout,
                                                    size_t usual_threads = 4);

}  // namespace rdmakit
