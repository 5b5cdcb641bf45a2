#include "source/logs/log_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "source/logs/log_times.hpp"

namespace rdmakit {
namespace {

constexpr size_t most_remembered = 512;
constexpr size_t most_ranks = 200'000;

void note_host(std::map<std::string, std::string>& hosts, const std::string& key, const std::string& host) {
  if (key.empty() || host.empty() || hosts.size() >= most_ranks) return;
  std::string& known = hosts.try_emplace(key, host).first->second;
  if (known != host) known.clear();
}

std::string all_that_is_said(const Clue& clue) {
  constexpr uint64_t uptime_step = 300;
  const Speaker& who = clue.speaker;
  const bool has_host = !who.host.empty();
  // What happens to a link is news in each minute.
  const bool is_event = !is_setup(clue.sign) && (!is_job_failure(clue.sign) || clue.is_of_system);
  const std::string_view stamp = std::string_view(clue.stamp).substr(0, is_event ? clue.stamp.rfind(':') : 0);
  const uint64_t amount = clue.amount.value_or(0) / (clue.is_of_system ? uptime_step : 1);
  return fmt::format("{} {} {}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{} {} {} {}", static_cast<int>(clue.sign),
                     has_host && is_setup(clue.sign) ? 0 : clue.file, has_host ? who.host : who.label,
                     has_host ? "" : who.rank, has_host ? "" : who.task, clue.device, clue.port, clue.address,
                     clue.gid, clue.peer, clue.peer_device, clue.peer_gid, clue.peer_lid, clue.name,
                     clue.text, clue.status.value_or(0), amount,
                     clue.sign == Sign::bad_key ? clue.number.value_or(0) : 0, stamp);
}

}  // namespace

void LogReader::read_path(const std::string& path) try {
  if (is_folder(path)) return read_folder(path);
  // A log is read piece by piece, so it may have any size.
  read(open_text_file(path, SIZE_MAX / 2));
} catch (const UnreadableInput& error) {
  logs_.problems.push_back({error.what(), {{"file", path}}});
}

void LogReader::read_folder(const std::string& path) {
  std::error_code error;
  std::vector<std::string> paths;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(path, error)) {
    std::error_code is_neither;
    // A pipe might never end, and a link to a folder might lead in a circle.
    if (entry.is_regular_file(is_neither) ||
        (entry.is_directory(is_neither) && !entry.is_symlink(is_neither)))
      paths.push_back(entry.path());
  }
  if (error) throw UnreadableInput("cannot read {}: {}", path, error.message());
  if (paths.empty()) throw UnreadableInput("{} holds no file", path);
  std::ranges::sort(paths, natural_less);
  for (const std::string& each : paths) read_path(each);
}

void LogReader::read(InputFile file) {
  logs_.files.push_back(file.name);
  progress_ = {};
  std::string& text = file.text;
  for (bool is_last = false; !is_last;) {
    try {
      is_last = !file.rest || !read_piece(*file.rest, text);
    } catch (const UnreadableInput& error) {
      logs_.problems.push_back({error.what(), {{"file", file.name}}});
      is_last = true;
    }
    text.erase(0, take_lines(text, is_last));
  }
  close_line({});
}

void LogReader::skip_line() {
  if (std::exchange(progress_.last_skipped, progress_.line) != progress_.line) ++logs_.skipped_lines;
}

/// Lines are numbered as grep and editors do. A progress bar's CR, and the zeros that a crash leaves in a
/// file, only separate the pieces of one.
size_t LogReader::take_lines(std::string_view text, bool is_last) {
  size_t start = 0;
  const auto next = [&](char byte) { return std::min(text.find(byte, start), text.size()); };
  for (size_t line_feed = next('\n'), carriage_return = next('\r'), zero = next('\0'); start < text.size();) {
    if (line_feed < start) line_feed = next('\n');
    if (carriage_return < start) carriage_return = next('\r');
    if (zero < start) zero = next('\0');
    const size_t end = std::min({line_feed, carriage_return, zero});
    const bool is_whole = end < text.size() || is_last;
    if (!is_whole && end - start <= longest_line) break;
    if (end - start > longest_line || (end == zero && end < text.size())) skip_line();
    if (end - start <= longest_line && end > start) take_line(text.substr(start, end - start));
    if (end == line_feed && is_whole) {
      ++progress_.line;
      ++logs_.lines;
    }
    start = end + 1;
  }
  return std::min(start, text.size());
}

void LogReader::take_line(std::string_view line) {
  const auto shape = parser_.shape_of(line);
  close_line(shape ? std::string_view() : line);
  if (shape) {
    progress_.open = {*shape, progress_.line, std::string(line), std::exchange(progress_.previous, {})};
  } else {
    progress_.previous = line;
  }
}

void LogReader::close_line(std::string_view after) {
  constexpr size_t longest_remembered = 1000;
  if (!progress_.open) return;
  const OpenLine line = std::move(*progress_.open);
  progress_.open.reset();
  ++logs_.known_lines;
  std::string key = fmt::format("{}\n{}\n{}", line.before, line.text, after);
  if (known_lines_.size() > most_remembered || key.size() > longest_remembered) known_lines_.clear();
  const auto [entry, is_new] = known_lines_.try_emplace(std::move(key));
  Clue& clue = entry->second;
  if (is_new) {
    clue = parser_.parse(line.shape, line.text, line.before, after);
    if (clue.sign == Sign::exception && clue.text.empty()) clue.text = clue.name;
    learn_hosts(clue);
  }
  clue.file = logs_.files.size() - 1;
  clue.line = line.number;
  if (is_no_error(clue) || is_far_from_span(clue)) return;
  follow_restarts(clue);
  keep(clue);
}

/// An exception's name also stands in harmless messages, and Python prints some that it then ignores.
bool LogReader::is_no_error(const Clue& clue) {
  constexpr uint64_t longest_traceback = 500;
  const bool is_in_traceback =
      progress_.last_traceback > 0 && clue.line < progress_.last_traceback + longest_traceback;
  if (!is_in_traceback) progress_.ignored_tracebacks = 0;
  if (clue.sign == Sign::traceback || clue.sign == Sign::ignored_traceback)
    progress_.last_traceback = clue.line;
  if (clue.sign == Sign::ignored_traceback) ++progress_.ignored_tracebacks;
  if (clue.sign == Sign::traceback) return progress_.ignored_tracebacks > 0;
  if (clue.sign != Sign::exception || clue.name.empty()) return false;
  if (progress_.ignored_tracebacks == 0) return !is_in_traceback && clue.speaker.rank.empty();
  --progress_.ignored_tracebacks;
  return true;
}

/// A job that is started again often writes on in the same file. Its last failure is the one that is asked
/// about.
void LogReader::follow_restarts(const Clue& clue) {
  if (clue.sign == Sign::own_address && progress_.started_hosts.size() < most_clues) {
    // A new host after an end may only be the next of several logs that were joined.
    const bool is_first = progress_.started_hosts.empty();
    const bool is_known = !progress_.started_hosts.insert(clue.host()).second;
    if (progress_.has_ended && (is_first || is_known)) progress_.has_started_again = true;
  }
  if (is_setup(clue.sign) || clue.is_of_system) return;
  if (std::exchange(progress_.has_started_again, false)) {
    std::erase_if(clues_, [&](const auto& each) {
      return each.second.file == clue.file && !is_setup(each.second.sign) && !each.second.is_of_system;
    });
    progress_.has_ended = false;
    has_left_out_attempts_ = true;
  }
  if (clue.sign >= Sign::task_ended) progress_.has_ended = true;
}

void LogReader::learn_hosts(const Clue& clue) {
  note_host(logs_.host_of_rank, clue.speaker.rank, clue.host());
  note_host(logs_.host_of_task, clue.speaker.task, clue.host());
  // Only in the group of all processes is a rank the one that PyTorch prints.
  if (clue.sign != Sign::own_rank || !clue.number || !clue.amount || *clue.amount < largest_group_) return;
  if (std::exchange(largest_group_, *clue.amount) < *clue.amount) host_in_largest_group_.clear();
  note_host(host_in_largest_group_, std::to_string(*clue.number), clue.host());
}

bool LogReader::is_far_from_span(const Clue& clue) {
  // The log's zone is not known yet.
  constexpr std::chrono::hours zones_apart{26};
  if (!span_ || clue.stamp.empty() || is_setup(clue.sign)) return false;
  if (known_stamps_.size() > most_remembered) known_stamps_.clear();
  const auto [entry, is_new] = known_stamps_.try_emplace(clue.stamp.substr(0, clue.stamp.find(':')));
  if (is_new) {
    Clue timed{.stamp = clue.stamp};
    set_time(timed, span_->until);
    entry->second =
        timed.time && (*timed.time < span_->from - zones_apart || *timed.time > span_->until + zones_apart);
  }
  return entry->second;
}

void LogReader::keep(const Clue& clue) {
  std::string key = all_that_is_said(clue);
  if (clues_.contains(key)) return;
  is_full_ = is_full_ || clues_.size() == most_clues;
  if (clues_.size() < most_clues) clues_.emplace(std::move(key), clue);
}

Logs LogReader::finish() && {
  logs_.clues.reserve(clues_.size());
  while (!clues_.empty()) logs_.clues.push_back(std::move(clues_.extract(clues_.begin()).mapped()));
  std::ranges::sort(logs_.clues, {}, [](const Clue& clue) { return std::pair(clue.file, clue.line); });
  logs_.host_of_rank.merge(host_in_largest_group_);
  if (has_left_out_attempts_)
    logs_.remarks.emplace_back("The job was started again, and only its last failure was judged.");
  if (is_full_)
    logs_.problems.push_back(
        {fmt::format("the logs say more than the limit of {} different things, and the rest was left out; "
                     "give fewer, or --since",
                     with_commas(most_clues))});
  return std::move(logs_);
}

}  // namespace rdmakit
