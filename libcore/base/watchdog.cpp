#include "base/watchdog.hpp"

#include <malloc.h>
#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <memory>

namespace rdmakit {
namespace {

// Neither is a std::exception, so that no handler inside a job stops them.
struct JobAbandoned {};
struct JobGaveUp {};

}  // namespace

void Watch::begin_call(std::string_view place) {
  const std::lock_guard lock(mutex_);
  place_ = place;
  blocked_since_ = SteadyClock::now();
}

void Watch::end_call() {
  const std::lock_guard lock(mutex_);
  if (hung_) throw JobAbandoned{};
  blocked_since_.reset();
}

void Watch::give_up(std::string_view place) {
  const std::lock_guard lock(mutex_);
  place_ = place;
  hung_ = true;
  throw JobGaveUp{};
}

/// Shared with its threads, because one that hangs outlives the run.
class WatchedPool : public std::enable_shared_from_this<WatchedPool> {
 public:
  explicit WatchedPool(std::vector<WatchedJob> jobs)
      : jobs_(std::move(jobs)), watches_(jobs_.size()), unfinished_(jobs_.size()) {}

  std::vector<std::optional<std::string>> run(Seconds timeout, size_t usual_threads) {
    std::unique_lock lock(mutex_);
    while (unfinished_ > 0) {
      // Two threads are added for each blocked one, so that many dead devices time out together.
      grow_pool(usual_threads + 2 * count_blocked(timeout), lock);
      finished_.wait_for(lock, check_interval, [&] { return unfinished_ == 0; });
    }
    if (error_) std::rethrow_exception(error_);
    std::vector<std::optional<std::string>> places(jobs_.size());
    for (size_t i = 0; i < places.size(); ++i) {
      if (watches_[i].hung_) places[i] = watches_[i].place_;
    }
    return places;
  }

 private:
  static constexpr size_t stack_size = 256 * 1024;
  static constexpr std::chrono::milliseconds check_interval{20};

  /// Also abandons the jobs that have been blocked for too long.
  size_t count_blocked(Seconds timeout) {
    size_t blocked = 0;
    for (size_t i = 0; i < started_; ++i) {
      Watch& watch = watches_[i];
      const std::lock_guard lock(watch.mutex_);
      if (!watch.blocked_since_) continue;
      const auto waited = SteadyClock::now() - *watch.blocked_since_;
      if (waited >= check_interval) ++blocked;
      if (waited >= timeout && !watch.hung_) {
        watch.hung_ = true;
        ++lost_threads_;
        --unfinished_;
      }
    }
    return blocked;
  }

  void grow_pool(size_t wanted, std::unique_lock<std::mutex>& lock) {
    wanted = std::min(wanted, threads_ + jobs_.size() - started_);
    while (threads_ < wanted && start_thread()) ++threads_;
    if (threads_ > lost_threads_) return;
    // The system has no thread to spare. Working without a timeout is better than not working.
    lock.unlock();
    work();
    lock.lock();
  }

  /// std::thread cannot ask for a small stack, and 8 MiB each would soon exceed a limit on address space.
  bool start_thread() {
    using Share = std::shared_ptr<WatchedPool>;
    const auto body = [](void* argument) -> void* {
      const std::unique_ptr<Share> share(static_cast<Share*>(argument));
      (*share)->work();
      return nullptr;
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_t thread{};
    auto* share = new Share(shared_from_this());
    const bool started = pthread_create(&thread, &attributes, body, share) == 0;
    pthread_attr_destroy(&attributes);
    if (!started) delete share;
    return started;
  }

  void work() {
    std::unique_lock lock(mutex_);
    while (started_ < jobs_.size()) {
      const size_t index = started_++;
      lock.unlock();
      std::exception_ptr error;
      try {
        jobs_[index](watches_[index]);
      } catch (const JobAbandoned&) {
        return;
      } catch (const JobGaveUp&) {
        // Its watch has the place.
      } catch (...) {
        error = std::current_exception();
      }
      lock.lock();
      if (error) error_ = error;
      if (--unfinished_ == 0) finished_.notify_one();
    }
  }

  const std::vector<WatchedJob> jobs_;
  std::vector<Watch> watches_;
  std::mutex mutex_;
  std::condition_variable finished_;
  size_t unfinished_;
  size_t started_ = 0;
  size_t threads_ = 0;
  size_t lost_threads_ = 0;
  std::exception_ptr error_;
};

std::vector<std::optional<std::string>> run_watched(std::vector<WatchedJob> jobs, Seconds timeout,
                                                    size_t usual_threads) {
#ifdef M_ARENA_MAX
  // These threads mostly wait. A heap for each would cost time to set up, and 64 MiB of address space.
  ::mallopt(M_ARENA_MAX, 1);
#endif
  return std::make_shared<WatchedPool>(std::move(jobs))->run(timeout, usual_threads);
}

}  // namespace rdmakit
