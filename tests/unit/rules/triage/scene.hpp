#pragma once

#include <memory>

#include "rules/triage/check.hpp"
#include "rules/triage/families.hpp"
#include "unit/rules/rule_case.hpp"

namespace rdmakit::testing {

/// A job on the hosts a1 to a4. The system tests have the lines of real programs, and these only the clues.
struct TriageScene : Incident {
  static constexpr WallTime start{std::chrono::days(20'000)};

  TriageScene() {
    logs.files = {"log"};
    nodes = {"a1", "a2", "a3", "a4"};
  }

  Clue& say(const char* host, Sign sign, const char* text = "", int second = 0) {
    return logs.clues.emplace_back(Clue{.sign = sign,
                                        .speaker = {host},
                                        .text = text,
                                        .time = start + std::chrono::seconds(second),
                                        .line = ++logs.known_lines});
  }
  void time_out(const char* host, const char* peer, unsigned status = no_answer) {
    Clue& clue = say(host, Sign::failed_request, "", 30);
    clue.peer = peer;
    clue.status = status;
  }
  const Findings& check() {
    facts = std::make_unique<TriageFacts>(*this);
    verdict = std::make_unique<TriageVerdict>(*facts);
    return verdict->findings;
  }

  std::unique_ptr<TriageFacts> facts;
  std::unique_ptr<TriageVerdict> verdict;
};

}  // namespace rdmakit::testing
