#pragma once

#include <re2/re2.h>
#include <re2/set.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Regular expressions over bytes. RE2 takes a time that is linear in the line, whatever that holds.
namespace rdmakit {

class Pattern {
 public:
  explicit Pattern(std::string_view expression);

  using Take = std::function<void(const std::string& group, std::string_view text)>;
  /// Where the first match ends. `take` gets each named group that is part of it.
  std::optional<size_t> search(std::string_view text, const Take& take = {}) const;
  void replace_all(std::string& text, const char* replacement) const {
    RE2::GlobalReplace(&text, *expression_, replacement);
  }

 private:
  std::unique_ptr<RE2> expression_;
};

/// Looks for many expressions in one pass.
class PatternSet {
 public:
  explicit PatternSet(const std::vector<std::string_view>& expressions);

  /// The places of those that match, in rising order. They are valid until the next call.
  const std::vector<int>& matches(std::string_view text);

 private:
  RE2::Set set_;
  std::vector<int> found_;
};

}  // namespace rdmakit
