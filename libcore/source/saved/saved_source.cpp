#include "source/saved/saved_source.hpp"

#include <algorithm>

#include "source/saved/saved_file.hpp"
#include "source/saved/text_formats.hpp"

namespace rdmakit {
namespace {

/// It holds text among its headers, and would be read as a muddle of all its files.
bool is_tar_archive(std::string_view bytes) {
  constexpr size_t magic_at = 257;
  return bytes.size() > magic_at && bytes.find('\0') < magic_at &&
         bytes.substr(magic_at).starts_with("ustar");
}

Sweep read_saved_path(const std::string& path, const Warn& warn) {
  SavedFile file(path);
  std::string bytes(file.next_piece(ibdiagnet_csv_limit));
  if (is_tar_archive(bytes))
    throw UsageError("{} is a tar archive; unpack it, and name the folder or the file", file.name());

  // A format that may be larger than memory goes piece by piece, if the pieces need no decoding.
  const InputFile head{file.name(), decode_text(bytes)};
  const auto kind =
      bytes.ends_with(head.text) && !is_snapshot_text(head.text) ? find_text_kind(head) : std::nullopt;
  if (const size_t limit = kind ? kind->format->size_limit : 0; limit > saved_fabric_limit)
    return read_saved_text(head, *kind, warn, [&] { return file.next_piece(limit); });

  // Untouched pages cost nothing, while regrowing would need twice the limit.
  bytes.reserve(std::min(file.size().value_or(saved_fabric_limit), saved_fabric_limit));
  for (std::string_view piece; !(piece = file.next_piece(saved_fabric_limit)).empty();) bytes += piece;
  return parse_saved_fabric({file.name(), decode_text(std::move(bytes))}, warn);
}

}  // namespace

Sweep SavedSource::read(const Plan& plan) {
  return as_planned(read_saved_path(path_, warn_), plan);
}

}  // namespace rdmakit
