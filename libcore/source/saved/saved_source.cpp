#include "source/saved/saved_source.hpp"

#include <algorithm>

#include "source/saved/saved_file.hpp"
#include "source/saved/text_formats.hpp"
#include "store/fabric/snapshot.hpp"

namespace rdmakit {
namespace {

/// It holds text among its headers, and would be read as a muddle of all its files.
bool is_tar_archive(std::string_view bytes) {
  constexpr size_t magic_at = 257;
  return bytes.size() > magic_at && bytes.find('\0') < magic_at &&
         bytes.substr(magic_at).starts_with("ustar");
}

size_t size_limit_of(const InputFile& start) {
  if (is_snapshot_text(start.text)) return snapshot_limit;
  const auto kind = find_text_kind(start);
  return kind ? kind->format->size_limit : saved_fabric_limit;
}

Sweep read_saved_path(const std::string& path, const Warn& warn) {
  SavedFile saved(path);
  size_t limit = std::max(snapshot_limit, ibdiagnet_csv_limit);
  InputFile file = decode_pieces(saved.name(), [&] { return saved.next_piece(limit); });
  if (is_tar_archive(file.text))
    throw UsageError("{} is a tar archive; unpack it, and name the folder or the file", file.name);

  // A format that may be larger than memory goes piece by piece.
  limit = size_limit_of(file);
  if (limit <= saved_fabric_limit) {
    // Untouched pages cost nothing, while regrowing would need twice the limit.
    file.text.reserve(std::min(saved.size().value_or(limit), limit));
    for (std::string_view piece; !(piece = file.more()).empty();) file.text += piece;
    file.more = nullptr;
  }
  return parse_saved_fabric(file, warn);
}

}  // namespace

Sweep SavedSource::read(const Plan& plan) {
  return as_planned(read_saved_path(path_, warn_), plan);
}

}  // namespace rdmakit
