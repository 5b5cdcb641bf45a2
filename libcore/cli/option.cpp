#include "cli/option.hpp"

#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "cli/typed_values.hpp"
#include "model/place.hpp"

namespace rdmakit {

Options operator+(Options first, const Options& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Option rare(Option option) {
  option.shown = Shown::later;
  return option;
}

Options rare(Options options, Shown shown) {
  for (Option& option : options) option.shown = shown;
  return options;
}

Option flag_option(std::string names, std::string help, bool& target) {
  return {std::move(names), "", std::move(help), [&target](const std::string&) { target = true; }};
}

Option text_option(std::string names, std::string value_name, std::string help, std::string& target) {
  return {std::move(names), std::move(value_name), std::move(help), [&target](const std::string& text) {
            // An unset shell variable must not quietly mean "everything" or "the default".
            if (text.empty()) throw UsageError("the value is empty");
            target = text;
          }};
}

Option hosts_option(std::string help, std::vector<std::string>& hosts) {
  return {
      "--nodes", "HOSTLIST", std::move(help), [&hosts](const std::string& list) {
        if (has_wildcard(list))
          throw UsageError("a pattern cannot say which hosts there should be; list them, as in gpu[001-512]");
        std::ranges::copy(expand_hostlist(list), std::back_inserter(hosts));
        HostlistTally().add(hosts);
      }};
}

Option list_option(std::string names, std::string value_name, std::string help,
                   std::vector<std::string>& target) {
  return {std::move(names), std::move(value_name), std::move(help), [&target](const std::string& text) {
            const auto items = split(text, ',');
            if (items.empty()) throw UsageError("the list is empty");
            target.insert(target.end(), items.begin(), items.end());
          }};
}

Option argument(const std::string& name, std::string help, std::string& target) {
  Option option = text_option(name, name, std::move(help), target);
  option.required = true;
  return option;
}

Option arguments(const std::string& name, std::string help, std::vector<std::string>& target) {
  Option option = list_option(name, name, std::move(help), target);
  option.many = true;
  return option;
}

uint64_t integer_between(std::string_view text, uint64_t least, uint64_t most) {
  const auto number = parse_unsigned(trim(text));
  if (!number || *number < least || *number > most) {
    throw UsageError("{} is not a whole number from {} to {}", excerpt(text), least, most);
  }
  return *number;
}

double real_between(std::string_view text, double least, double most) {
  const auto number = parse_real(trim(text));
  if (!number || *number < least || *number > most) {
    throw UsageError("{} is not a number from {} to {}", excerpt(text), least, most);
  }
  return *number;
}

Seconds seconds_between_limits(std::string_view text, Seconds least, Seconds most) {
  const auto bare = parse_real(trim(text));
  const auto time = bare ? Seconds(*bare) : parse_duration(trim(text));
  if (!time || *time < least || *time > most) {
    throw UsageError("{} is not a time from {} to {} seconds, such as 10, 100ms or 2m", excerpt(text),
                     least.count(), most.count());
  }
  return *time;
}

std::chrono::milliseconds milliseconds_up_to(std::string_view text, std::chrono::milliseconds most) {
  const auto bare = parse_unsigned(trim(text));
  const auto time = bare ? Seconds(static_cast<double>(*bare) / 1000) : parse_duration(trim(text));
  if (!time || *time < std::chrono::milliseconds(1) || *time > most) {
    throw UsageError("{} is not a time from 1 to {} milliseconds, such as 500, 500ms or 2s", excerpt(text),
                     most.count());
  }
  return std::chrono::round<std::chrono::milliseconds>(*time);
}

size_t choice_index(std::string_view text, const std::vector<std::string>& choices) {
  for (size_t i = 0; i < choices.size(); ++i) {
    if (equals_ignoring_case(text, choices[i])) return i;
  }
  throw UsageError("{} is not one of {}", excerpt(text), join(choices, ", "));
}

}  // namespace rdmakit
