#pragma once

#include "analysis/share.hpp"

namespace rdmakit {

/// The limits by which link-downs are told apart. Each leans toward the harmless cause, since every cluster
/// reboots and few cables flap.
struct LinkDownLimits {
  // What boots and restarts look like.

  /// No switch restarts more often than this unnoticed, so further link-downs are put down to restarts
  /// only if uptimes or its other neighbours show them.
  static constexpr uint64_t most_restarts = 10;
  /// Firmware, network boot and the driver may each bring the link up anew.
  static constexpr uint64_t per_boot = 4;
  static constexpr double shortest_boot_seconds = 120;
  /// Two nodes whose uptimes differ by no more than this came up together.
  static constexpr uint64_t same_boot_seconds = 60;
  /// One restart leaves at most this many at a far end, since a link may train twice while a switch comes up.
  static constexpr uint64_t per_restart = 2;
  /// Fewer cables or hosts than this could agree by chance.
  static constexpr uint64_t fewest_witnesses = 3;
  /// No adapter has more ports.
  static constexpr unsigned most_adapter_ports = 2;

  // For changes since a baseline.

  /// For so long, a link-down at one end waits for the other end's counters.
  static constexpr double longest_wait_seconds = 900;
  /// An adapter that was out of reach for less than this had no fault for it, so its link-down is a flap.
  static constexpr double shortest_outage_seconds = 230;
  /// A node has started again unless the counters went on rising on this share of its links.
  static constexpr Share ports_that_kept_counting{1, 2};
  /// A switch has restarted if this share of its neighbours counted a link-down,
  static constexpr Share neighbors_of_a_restart{9, 10};
  /// or this share if its own counters started again too,
  static constexpr Share neighbors_of_a_seen_restart{1, 2};
  /// or if all its cables fell, of which at least this many are uplinks.
  static constexpr uint64_t fewest_uplinks = 2;
  /// A host that is known to have booted may have been reset this many times as often as others can be.
  static constexpr uint64_t boots_of_a_booting_host = 3;

  // For totals of unknown age.

  /// An adapter's own total is a flap from here on. Some count one or two as they boot.
  static constexpr uint64_t own_total = 3;
  /// The same where its far end is unknown, since it has also counted the restarts of that switch.
  static constexpr uint64_t own_total_without_peer = 5;
  /// One rail must have this many more than the host's others, and this share of its total must be its own.
  static constexpr uint64_t excess_over_other_rails = 10;
  static constexpr Share share_over_other_rails{1, 4};
  /// The rails of one host differ by this much.
  static constexpr uint64_t usual_difference = 2;
  /// Two switches have counted for as long if they agree on this share of the hosts that both serve.
  static constexpr Share hosts_that_agree{4, 5};
  /// Hosts that are being debugged really do boot a hundred times, so a host with one link needs this total,
  static constexpr uint64_t too_many_boots = 200;
  /// and this many times that of its neighbours.
  static constexpr uint64_t times_the_neighbors = 10;
};

}  // namespace rdmakit
