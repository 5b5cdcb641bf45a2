#include "base/hostlist.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

constexpr size_t most_hostlist_names = 200'000;
/// Each is compared with every name of the fabric.
constexpr size_t most_hostlist_patterns = 5'000;

void check_name_count(size_t count) {
  if (count > most_hostlist_names) {
    throw UsageError("the list has more names than the limit of {}", with_commas(most_hostlist_names));
  }
}

/// "001-003,7". The first number of a range sets its zero padding.
std::vector<std::string> expand_ranges(std::string_view ranges) {
  std::vector<std::string> numbers;
  for (const std::string_view range : split(ranges, ',')) {
    const size_t dash = range.find('-');
    const std::string_view low = trim(range.substr(0, dash));
    const auto first = parse_integer<uint32_t>(low);
    const auto last =
        dash == std::string_view::npos ? first : parse_integer<uint32_t>(trim(range.substr(dash + 1)));
    if (!first || !last || *last < *first)
      throw UsageError("{} is not a range such as 001-064", excerpt(range));
    check_name_count(numbers.size() + (*last - *first) + 1);
    for (uint64_t n = *first; n <= *last; ++n) numbers.push_back(fmt::format("{:0{}}", n, low.size()));
  }
  if (numbers.empty()) throw UsageError("[] holds no range");
  return numbers;
}

std::vector<std::string> expand_entry(std::string_view entry) {
  constexpr size_t longest_name = 256;
  std::vector<std::string> names{""};
  while (!entry.empty()) {
    const bool bracket = entry.starts_with('[');
    const size_t end = bracket ? entry.find(']') + 1 : std::min(entry.find('['), entry.size());
    const auto parts =
        bracket ? expand_ranges(entry.substr(1, end - 2)) : std::vector{std::string(entry.substr(0, end))};
    check_name_count(names.size() * parts.size());
    std::vector<std::string> longer;
    for (const std::string& name : names) {
      for (const std::string& part : parts) {
        if (name.size() + part.size() > longest_name)
          throw UsageError("a name is longer than {} bytes", longest_name);
        longer.push_back(name + part);
      }
    }
    names = std::move(longer);
    entry.remove_prefix(end);
  }
  return names;
}

}  // namespace

std::vector<std::string> expand_hostlist(std::string_view list) {
  std::vector<std::string> names;
  bool in_brackets = false;
  size_t start = 0;
  for (size_t at = 0; at <= list.size(); ++at) {
    const bool at_end = at == list.size();
    if (at_end ? in_brackets : list[at] == (in_brackets ? '[' : ']')) {
      throw UsageError("the brackets in {} do not pair up", excerpt(list));
    }
    if (!at_end && (list[at] == '[' || list[at] == ']')) in_brackets = !in_brackets;
    if (!at_end && (in_brackets || (list[at] != ',' && list[at] != '\n'))) continue;
    if (const auto entry = trim(list.substr(start, at - start)); !entry.empty()) {
      const auto expanded = expand_entry(entry);
      check_name_count(names.size() + expanded.size());
      names.insert(names.end(), expanded.begin(), expanded.end());
    }
    start = at + 1;
  }
  if (names.empty()) throw UsageError("the list is empty");
  HostlistTally().add(names);
  return names;
}

void HostlistTally::add(const std::vector<std::string>& names) {
  check_name_count(names_ += names.size());
  for (const std::string& name : names) {
    // A pattern for only the port, as in leaf7/*, costs little.
    if (name.find_first_of("*?") < name.find('/') && ++patterns_ > most_hostlist_patterns)
      throw UsageError("the list has more patterns than the limit of {}",
                       with_commas(most_hostlist_patterns));
  }
}

std::string fold_hostlist(std::vector<std::string> names) {
  struct Range {
    std::string first;
    std::string last;
  };
  struct Family {
    std::string prefix;
    std::vector<Range> ranges;
  };
  std::sort(names.begin(), names.end(), natural_less);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  std::vector<Family> families;
  for (const std::string& name : names) {
    const size_t digits_start = name.find_last_not_of("0123456789") + 1;
    const std::string digits = name.substr(digits_start);
    const auto number = parse_integer<uint32_t>(digits);
    if (!number) {
      families.push_back({name});
      continue;
    }
    const std::string prefix = name.substr(0, digits_start);
    if (families.empty() || families.back().prefix != prefix || families.back().ranges.empty())
      families.push_back({prefix});
    auto& ranges = families.back().ranges;
    // A range pads its numbers to the width of its first.
    const bool continues = !ranges.empty() && parse_integer<uint32_t>(ranges.back().last) == *number - 1 &&
                           fmt::format("{:0{}}", *number, ranges.back().first.size()) == digits;
    continues ? void(ranges.back().last = digits) : ranges.push_back({digits, digits});
  }
  std::vector<std::string> entries;
  for (const auto& [prefix, ranges] : families) {
    std::vector<std::string> parts;
    parts.reserve(ranges.size());
    for (const auto& [first, last] : ranges)
      parts.push_back(first == last ? first : fmt::format("{}-{}", first, last));
    const bool is_one_name = ranges.empty() || (ranges.size() == 1 && ranges[0].first == ranges[0].last);
    entries.push_back(is_one_name ? prefix + join(parts, "")
                                  : fmt::format("{}[{}]", prefix, join(parts, ",")));
  }
  return join(entries, ",");
}

std::string short_hostlist(std::vector<std::string> hosts, size_t longest) {
  std::sort(hosts.begin(), hosts.end(), natural_less);
  hosts.erase(std::unique(hosts.begin(), hosts.end()), hosts.end());
  const size_t all = hosts.size();
  while (hosts.size() > 1 && fold_hostlist(hosts).size() > longest) hosts.resize(hosts.size() * 2 / 3);
  return fold_hostlist(hosts) +
         (hosts.size() < all ? fmt::format(" and {} more", with_commas(all - hosts.size())) : "");
}

bool is_host_name(std::string_view name) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' || c == '_';
  };
  // To scontrol, ALL is every node. The other is what a host is called before it has a name.
  return !name.empty() && name[0] != '-' && std::ranges::all_of(name, is_plain) &&
         !equals_ignoring_case(name, "all") && name != "localhost";
}

std::string kind_of_name(std::string_view name) {
  constexpr size_t shortest_id = 5;
  std::string kind = to_lower(name);
  // Clouds count their hosts in hexadecimal.
  const size_t last_word = kind.find_last_not_of("0123456789abcdef") + 1;
  const bool is_an_id = kind.size() - last_word >= shortest_id && last_word > 0 && kind[last_word - 1] == '-';
  kind.resize(std::min(kind.size(), is_an_id ? last_word : kind.find_first_of("0123456789", last_word)));
  std::erase_if(kind, [](char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; });
  return kind;
}

}  // namespace rdmakit
