#pragma once

#include <concepts>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/clock.hpp"

namespace rdmakit {

/// Where --help lists an option.
enum class Shown { first, later, as_tuning };

/// One option or positional argument. Parsing, help, man pages and completions all come from it.
struct Option {
  std::string names;       ///< "-C,--Ca". A name without a dash is a positional argument.
  std::string value_name;  ///< Empty for a flag. FILE, DIR and SNAPSHOT complete as paths.
  std::string help;        ///< One sentence without its full stop; it states the default.
  /// Called for each occurrence. Throws UsageError, to which the option's name is added.
  std::function<void(const std::string&)> set;
  std::vector<std::string> choices;
  bool many = false;      ///< A positional argument that may repeat.
  bool required = false;  ///< A positional argument that must be given.
  Shown shown = Shown::first;

  bool positional() const { return !names.starts_with('-'); }
};

using Options = std::vector<Option>;
Options operator+(Options first, const Options& second);

/// Few runs need these, so --help lists them after the common ones.
Option rare(Option option);
Options rare(Options options, Shown shown = Shown::later);

Option flag_option(std::string names, std::string help, bool& target);
Option text_option(std::string names, std::string value_name, std::string help, std::string& target);
/// Comma-separated, and the option may repeat.
Option list_option(std::string names, std::string value_name, std::string help,
                   std::vector<std::string>& target);
Option argument(const std::string& name, std::string help, std::string& target);
Option arguments(const std::string& name, std::string help, std::vector<std::string>& target);

/// --nodes, where each host counts, so that a pattern would say nothing.
Option hosts_option(std::string help, std::vector<std::string>& hosts);

/// The most that --expect-rate takes.
constexpr double fastest_gbps = 100'000;

/// These throw UsageError outside [least, most].
uint64_t integer_between(std::string_view text, uint64_t least, uint64_t most);
double real_between(std::string_view text, double least, double most);
Seconds seconds_between_limits(std::string_view text, Seconds least, Seconds most);
std::chrono::milliseconds milliseconds_up_to(std::string_view text, std::chrono::milliseconds most);

namespace detail {
template <class T>
struct Unwrapped : std::type_identity<T> {};
template <class T>
struct Unwrapped<std::optional<T>> : std::type_identity<T> {};
}  // namespace detail

/// Decimal or 0x hexadecimal, into an integer or an optional one.
template <class Target, class Integer = typename detail::Unwrapped<Target>::type>
Option integer_option(std::string names, std::string value_name, std::string help, Target& target,
                      uint64_t least = 0, uint64_t most = std::numeric_limits<Integer>::max()) {
  return {std::move(names), std::move(value_name), std::move(help),
          [&target, least, most](const std::string& text) {
            target = static_cast<Integer>(integer_between(text, least, most));
          }};
}

/// Into a double or an optional one.
template <class Target>
Option real_option(std::string names, std::string value_name, std::string help, Target& target, double least,
                   double most) {
  return {std::move(names), std::move(value_name), std::move(help),
          [&target, least, most](const std::string& text) { target = real_between(text, least, most); }};
}

/// A length of time, into Seconds or an optional one. A number without a unit is in seconds.
template <class Target>
Option seconds_option(std::string names, std::string help, Target& target, double least, double most) {
  return {std::move(names), "SECONDS", std::move(help), [&target, least, most](const std::string& text) {
            target = seconds_between_limits(text, Seconds(least), Seconds(most));
          }};
}

/// -t and --timeout. A number without a unit is in milliseconds, as in infiniband-diags.
template <class Duration>
Option timeout_option(std::string help, Duration& target, std::chrono::milliseconds most) {
  return {"-t,--timeout", "MS", std::move(help),
          [&target, most](const std::string& text) { target = milliseconds_up_to(text, most); }};
}

/// The position of `text` among `choices`, in any letter case. Throws UsageError.
size_t choice_index(std::string_view text, const std::vector<std::string>& choices);

template <class Target, class Choice = typename detail::Unwrapped<Target>::type>
Option choice_option(std::string names, std::string value_name, std::string help, Target& target,
                     std::vector<std::pair<std::string, std::type_identity_t<Choice>>> meanings) {
  std::vector<std::string> choices;
  choices.reserve(meanings.size());
  for (const auto& meaning : meanings) choices.push_back(meaning.first);
  return {std::move(names), std::move(value_name), std::move(help),
          [&target, meanings, choices](const std::string& text) {
            target = meanings[choice_index(text, choices)].second;
          },
          choices};
}

}  // namespace rdmakit
