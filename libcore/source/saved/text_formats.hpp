#pragma once

#include "source/saved/saved_fabric.hpp"
#include "source/saved/text_reader.hpp"

namespace rdmakit {

/// A large format is mostly what a sweep does not keep, so it is read piece by piece.
enum class FileSize { usual, large };

struct TextFormat {
  std::string_view program;
  bool (*is_typical)(std::string_view line);
  std::unique_ptr<TextReader> (*make_reader)();
  FileSize size = FileSize::usual;
  /// For a format that has no reader, and is known only so that it is not taken for another.
  std::string_view save_instead;
};

/// What a text's first typical line says of it.
struct TextKind {
  const TextFormat* format = nullptr;
  std::string host_prefix;  ///< Empty if the lines have none.
  size_t line = 0;
};

// These throw UsageError with the file, line and cause.

std::optional<TextKind> find_text_kind(const InputFile& file);
/// The error for a text that has no kind.
UsageError unknown_text_error(const InputFile& file);
/// Reads the file to its end. Warns of the lines that it skips.
Sweep read_saved_text(const InputFile& file, const TextKind& kind, const Warn& warn);

}  // namespace rdmakit
