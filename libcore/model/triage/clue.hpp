#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "model/problem.hpp"

// What the lines of logs say, whichever program has printed them.
namespace rdmakit {

enum class Sign {
  // How a job is set up.
  mention,  ///< A line that we know, and that says nothing.
  own_address,
  adapters,
  own_rank,
  host_count,
  network,
  provider,
  variable,
  no_adapter,
  no_library,
  no_driver,
  no_gpudirect,
  // Healthy jobs may have these too.
  traceback,
  ignored_traceback,
  warning,  ///< A complaint that we do not know.
  // What happens to an adapter or a link.
  link_up,
  link_down,
  bad_cable,
  switch_trap,
  bad_key,
  adapter_dead,
  // How a job fails.
  failed_request,
  failed_peer,  ///< The line after a failed request, which names its peer.
  never_answered,
  cannot_connect,
  cannot_register,
  layers_differ,
  versions_differ,
  gid_unreadable,
  watchdog,
  never_worked,
  gave_up,
  socket_closed,
  peer_gone,
  exception,  ///< It may have been caught.
  crash,
  gpu_failed,
  task_ended,
  cancelled,
  node_failed,
};

constexpr bool is_setup(Sign sign) {
  return sign < Sign::link_up;
}
constexpr bool is_job_failure(Sign sign) {
  return sign >= Sign::failed_request;
}
/// The process ends for a reason of its own.
constexpr bool is_crash(Sign sign) {
  return sign >= Sign::exception && sign <= Sign::gpu_failed;
}

/// The completion statuses that are reasoned about.
enum CompletionCode : unsigned {
  wrong_length = 1,
  local_protection = 4,
  flushed = 5,
  invalid_request = 9,
  remote_operation = 11,
  no_answer = 12,
  fatal_error = 19,
  answer_timeout = 20,
  general_error = 21,
};

/// Who has printed a line, as far as its prefixes tell. Here and below, what a line does not say is empty.
struct Speaker {
  std::string host;
  std::string label;  ///< A word before a colon, which may be a host's name.
  std::string rank;
  std::string task;
};

/// The first of the lines that say the same.
struct Clue {
  Sign sign = Sign::mention;
  bool is_of_system = false;  ///< From the kernel or the subnet manager, which know of no job.
  /// For a line about another host, such as a launcher's, its `host` is that one.
  Speaker speaker;
  std::string device;  ///< Or its PCI address.
  std::string port;
  std::string address;  ///< Of the speaker's host.
  std::string gid;
  std::string peer;  ///< A name or an address.
  bool peer_is_host = false;
  std::string peer_device;
  std::string peer_gid;
  std::string peer_lid;
  std::string name;
  std::string text;
  std::optional<uint64_t> number;
  std::optional<uint64_t> amount;
  std::optional<unsigned> status;

  std::string stamp;  ///< Its time, which may lack a zone and a year.
  std::optional<WallTime> time;
  bool has_zone = false;
  size_t file = 0;
  uint64_t line = 0;

  const std::string& host() const { return speaker.host; }
  bool is_timeout() const {
    return sign == Sign::never_answered ||
           (sign == Sign::failed_request && (status == no_answer || status == answer_timeout));
  }
};

using Clues = std::vector<const Clue*>;

struct Logs {
  std::vector<std::string> files;
  std::vector<Clue> clues;  ///< By file and line.
  /// A host is empty if the lines disagree.
  std::map<std::string, std::string> host_of_rank;
  std::map<std::string, std::string> host_of_task;
  uint64_t lines = 0;
  uint64_t known_lines = 0;
  uint64_t skipped_lines = 0;
  std::vector<std::string> remarks;
  Problems problems;
};

}  // namespace rdmakit
