#pragma once

#include <initializer_list>
#include <vector>

#include "check/finding.hpp"

namespace rdmakit {

/// The rules of one file, and the function that finds what breaks them. It looks at nothing but the facts,
/// so no family depends on another.
template <class Facts>
struct Family {
  std::initializer_list<const Rule*> rules;
  Findings (*find)(const Facts&);
};

template <class Families>
Rules rules_of(const Families& families) {
  Rules rules;
  for (const auto* family : families) rules.insert(rules.end(), family->rules.begin(), family->rules.end());
  return rules;
}

/// Of findings that rank the same, those of an earlier family come first.
template <class Families, class Facts>
Findings find_all(const Families& families, const Facts& facts) {
  std::vector<Findings> by_family;
  size_t count = 0;
  for (const auto* family : families) count += by_family.emplace_back(family->find(facts)).size();
  Findings all;
  all.reserve(count);
  for (Findings& found : by_family) append(all, std::move(found));
  return all;
}

}  // namespace rdmakit
