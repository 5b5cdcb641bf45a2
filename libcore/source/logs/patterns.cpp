#include "source/logs/patterns.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace rdmakit {
namespace {

re2::StringPiece piece_of(std::string_view text) {
  return {text.data(), text.size()};
}

}  // namespace

Pattern::Pattern(std::string_view expression)
    : expression_(std::make_unique<RE2>(piece_of(expression), RE2::Latin1)) {
  if (!expression_->ok()) throw std::logic_error(expression_->error());
}

std::optional<size_t> Pattern::search(std::string_view text, const Take& take) const {
  constexpr size_t most_groups = 6;
  std::array<re2::StringPiece, most_groups + 1> groups;
  const int count = take ? 1 + expression_->NumberOfCapturingGroups() : 1;
  if (count > std::ssize(groups)) throw std::logic_error("a pattern has too many groups");
  if (!expression_->Match(piece_of(text), 0, text.size(), RE2::UNANCHORED, groups.data(), count))
    return std::nullopt;
  for (const auto& [place, name] : expression_->CapturingGroupNames()) {
    const re2::StringPiece group = groups.at(static_cast<size_t>(place));
    if (!group.empty()) take(name, {group.data(), group.size()});
  }
  return static_cast<size_t>(groups[0].data() - text.data()) + groups[0].size();
}

PatternSet::PatternSet(const std::vector<std::string_view>& expressions)
    : set_(RE2::Latin1, RE2::UNANCHORED) {
  for (const std::string_view expression : expressions) {
    if (std::string error; set_.Add(piece_of(expression), &error) < 0) throw std::logic_error(error);
  }
  if (!set_.Compile()) throw std::logic_error("the patterns are too large");
}

const std::vector<int>& PatternSet::matches(std::string_view text) {
  found_.clear();
  // Most lines match nothing, and that is quicker to ask.
  if (set_.Match(piece_of(text), nullptr)) set_.Match(piece_of(text), &found_);
  std::ranges::sort(found_);
  return found_;
}

}  // namespace rdmakit
