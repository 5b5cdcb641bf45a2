#include "store/history/packing.hpp"

#include <zstd.h>

#include <memory>

#include "base/error.hpp"

namespace rdmakit {

std::string packed(std::string_view bytes) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const size_t size = ZSTD_compress2(context.get(), frame.data(), frame.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw Failure("cannot compress a frame: {}", ZSTD_getErrorName(size));
  frame.resize(size);
  return frame;
}

std::string unpacked(std::string_view frame, size_t limit) {
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > limit) throw UsageError("a frame has no valid size");
  std::string bytes(size, '\0');
  if (const size_t result = ZSTD_decompress(bytes.data(), size, frame.data(), frame.size()); result != size)
    throw UsageError("a frame cannot be unpacked: {}", ZSTD_getErrorName(result));
  return bytes;
}

}  // namespace rdmakit
