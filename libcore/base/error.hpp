#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace rdmakit {

enum class Exit { done = 0, findings = 1, usage = 2, failure = 3, incomplete = 4 };

/// Ends the run. Its text is one sentence for the operator, with the remedy where there is one.
class Error : public std::runtime_error {
 public:
  Error(Exit exit, const std::string& message) : std::runtime_error(message), exit_(exit) {}
  Exit exit() const { return exit_; }

 private:
  Exit exit_;
};

/// Bad usage, or an input file that cannot be understood.
class UsageError : public Error {
 public:
  template <class... Args>
  explicit UsageError(fmt::format_string<Args...> text, Args&&... args)
      : Error(Exit::usage, fmt::format(text, std::forward<Args>(args)...)) {}
};

/// The job could not be done.
class Failure : public Error {
 public:
  template <class... Args>
  explicit Failure(fmt::format_string<Args...> text, Args&&... args)
      : Error(Exit::failure, fmt::format(text, std::forward<Args>(args)...)) {}
};

inline std::string errno_text(int number) {
  return std::generic_category().message(number);
}

}  // namespace rdmakit
