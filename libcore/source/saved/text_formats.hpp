#pragma once

#include "source/saved/saved_fabric.hpp"
#include "source/saved/text_reader.hpp"

namespace rdmakit {

struct TextFormat {
  std::string_view program;
  bool (*is_typical)(std::string_view line);
  std::unique_ptr<TextReader> (*make_reader)();
  size_t size_limit = saved_fabric_limit;
};

/// What a text's first typical line says of it.
struct TextKind {
  const TextFormat* format = nullptr;
  std::string host_prefix;  ///< Empty if the lines have none.
};

// These throw UsageError with the file, line and cause.

std::optional<TextKind> find_text_kind(const InputFile& file);
/// The error for a text that has no kind.
UsageError unknown_text_error(const InputFile& file);
/// Reads the file to its end. Warns of the lines that it skips.
Sweep read_saved_text(const InputFile& file, const TextKind& kind, const Warn& warn);

}  // namespace rdmakit
