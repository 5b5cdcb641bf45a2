#pragma once

#include <optional>

#include "model/triage/incident.hpp"

// Most logs have local times without a zone, and some without a year.
namespace rdmakit {

/// Sets a clue's time from its stamp. One without a year gets the year that brings it nearest to `about`.
void set_time(Clue& clue, WallTime about);
/// How far local time was ahead of UTC.
WallClock::duration local_offset_at(WallTime time);

/// Gives all clues their times, moves those of a file that has another zone than this host, and drops what
/// lies outside the span. With `job_ended`, the span's end is when the job did.
void settle_times(Logs& logs, std::optional<TimeSpan> span, bool job_ended, WallTime now);

}  // namespace rdmakit
