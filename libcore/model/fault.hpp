#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/link.hpp"
#include "model/place.hpp"
#include "model/severity.hpp"
#include "model/timeline.hpp"

namespace rdmakit {

enum class FaultStatus {
  waiting,  ///< It may be a host that boots. It is no fault yet, and is forgotten if it ends in time.
  open,
  proving,
  closed,
};
constexpr std::array<std::string_view, 4> fault_status_names{"waiting", "open", "proving", "closed"};

/// Of several reasons, the later one here is given.
enum class ClosedBy { recovered, quiet, repaired, hand };
constexpr std::array<std::string_view, 4> closed_by_names{"recovered", "quiet", "repaired", "hand"};

inline std::string_view to_string(FaultStatus status) {
  return fault_status_names[static_cast<size_t>(status)];
}
inline std::string_view to_string(ClosedBy reason) {
  return closed_by_names[static_cast<size_t>(reason)];
}

struct KeptMeasurement {
  Place at;
  std::string name;
  Value value;
  Value limit;
  bool is_rise = false;  ///< Then it is the sum over all readings.
};

/// A cable as it was before a fault.
struct KeptCable {
  Place near;
  Place far;
  std::optional<unsigned> width;
  std::optional<LinkSpeed> speed;
};

/// What one rule has found at a fault's place. It holds all that a report needs once the finding is gone.
struct FaultPart {
  std::string rule;
  std::string kind;
  Severity severity = Severity::info;  ///< The worst so far.
  FaultStatus status = FaultStatus::waiting;
  bool is_present = false;  ///< The latest reading showed it.
  bool drains = false;
  Places ends;
  std::vector<Places> members;
  std::vector<KeptMeasurement> measurements;
  std::string evidence;
  std::string advice;
  double weight = 0;
  uint64_t sightings = 0;
  std::vector<KeptCable> cables;  ///< They are expected for as long as it lasts.
  std::optional<std::string> acknowledged;

  WallTime since;
  WallTime known_since;  ///< At this severity.
  WallTime last_seen;
  std::optional<WallTime> ended;  ///< When it ceased to be open.
  Seconds unseen{};
  ClosedBy closed_by = ClosedBy::recovered;  ///< What its end is, or will be, put down to.
};

/// What is wrong at one place, from when it began until it is put right.
struct Fault {
  uint64_t id = 0;
  FaultStatus status = FaultStatus::waiting;
  /// The first leads. Only a worse one takes its place, so that an alert stays the same one.
  std::vector<FaultPart> parts;
  uint64_t times_opened = 0;
  WallTime opened;
  std::optional<WallTime> closed;
  std::optional<ClosedBy> closed_by;
  std::string reason;  ///< If it was closed by hand.

  // Times are added up reading by reading, so that a clock that is set cannot end or open anything.
  Seconds patience{};
  Seconds waited{};
  bool is_down = false;
  std::optional<Seconds> down_alone;  ///< Since its link was last read, unless a node was down too.
  Seconds clean_time{};
  double clean_bytes = 0;

  // Not stored: what the latest run did to it.
  bool is_revised = false;
  bool is_news = false;

  const FaultPart& lead() const { return parts.front(); }
  /// False for one that waits, or that ended while it did.
  bool is_real() const {
    return status != FaultStatus::waiting && (status != FaultStatus::closed || closed_by);
  }
  /// Whether it is open for something that nobody has acknowledged.
  bool needs_attention() const;
  WallTime last_seen() const;
  /// The ends and members of its parts.
  Places places() const;
  void redate(const Redating& redating);
  void close(ClosedBy why, WallTime when);
};

using Faults = std::vector<Fault>;

/// When an acknowledgement was first read, which decides what it covers.
struct AcknowledgementAge {
  std::string entry;
  WallTime first_read;
  bool is_in_advance = false;  ///< It named no fault then.
};

/// All that is kept about faults from one run to the next.
struct FaultBook {
  Faults faults;  ///< Those that are not closed, and the latest that are. Oldest first.
  uint64_t last_id = 0;
  Timeline timeline;
  std::vector<AcknowledgementAge> acknowledgements;

  /// Notes the time of the next reading, and corrects the book's times if they prove wrong.
  Timeline::Step advance(WallTime now);
};

}  // namespace rdmakit
