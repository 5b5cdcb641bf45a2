#pragma once

#include <optional>

#include "check/group.hpp"

namespace rdmakit {

// What else is found on a cable that is lost. The rules of lost and of silent links share it.

/// Whether it counts errors of a cable's signal, as opposed to flaps.
bool damages_packets(const Rule& rule);
/// Whether errors or flaps came before the loss, which tells a dying cable from a host that was switched off.
bool was_damaged(const Finding& lost);
/// Adds them to the sentences.
Sentences with_damage(Sentences sentences, const Finding& lost);

// A damaged cable stays a finding of its own.
std::optional<Group> undamaged_by_host(const Finding& lost);
std::optional<Group> undamaged_as_flood(const Finding& lost);

}  // namespace rdmakit
