#include "formats/storage/zip_member.h"

#include <fmt/format.h>
#include <unzip.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "common/errors/error.h"
#include "common/text/text.h"
#include "formats/codecs/codec.h"

namespace faro {
namespace {

// The names of the first few files, unless the list is damaged. It leaves the archive at the first.
std::optional<std::vector<std::string>> ListFiles(unzFile archive) {
  constexpr size_t kMostListed = 50;
  std::vector<std::string> names;
  unz64_file_pos first{};
  unz_global_info64 whole{};
  if (unzGetGlobalInfo64(archive, &whole) != UNZ_OK) return std::nullopt;
  for (uint64_t entry = 0; entry < whole.number_entry && names.size() < kMostListed; ++entry) {
    if ((entry == 0 ? unzGoToFirstFile : unzGoToNextFile)(archive) != UNZ_OK) return std::nullopt;
    std::array<char, 512> text{};
    unzGetCurrentFileInfo64(archive, nullptr, text.data(), text.size() - 1, nullptr, 0, nullptr, 0);
    const std::string name = text.data();
    if (name.ends_with('/') || name.starts_with("__MACOSX/") || name.ends_with(".DS_Store"))
      continue;
    if (names.empty()) unzGetFilePos64(archive, &first);
    names.push_back(name);
  }
  if (!names.empty()) unzGoToFilePos64(archive, &first);
  return names;
}

}  // namespace

// The file as minizip reads it. No exception may pass through that, so one waits here.
struct ZipMember::Stream {
  static Stream& Of(void* stream) { return *static_cast<Stream*>(stream); }

  unzFile Open() {
    zlib_filefunc64_def calls{};
    calls.zopen64_file = [](void*, const void* stream, int) { return const_cast<void*>(stream); };
    calls.zread_file = [](void*, void* stream, void* bytes, uLong count) -> uLong {
      return Of(stream).Read({static_cast<char*>(bytes), count});
    };
    calls.ztell64_file = [](void*, void* stream) -> ZPOS64_T { return Of(stream).offset; };
    calls.zseek64_file = [](void*, void* stream, ZPOS64_T distance, int origin) {
      Stream& self = Of(stream);
      self.offset = distance + (origin == ZLIB_FILEFUNC_SEEK_CUR   ? self.offset
                                : origin == ZLIB_FILEFUNC_SEEK_END ? self.size
                                                                   : 0);
      if (self.offset <= self.size) return 0L;
      self.offset = self.size;
      return -1L;
    };
    calls.zclose_file = calls.zerror_file = [](void*, void*) { return 0; };
    return unzOpen2_64(this, &calls);
  }

  size_t Read(std::span<char> buffer) try {
    const size_t got = file.ReadAt(offset, buffer);
    offset += got;
    return got;
  } catch (const std::exception&) {
    failure = std::current_exception();
    return 0;
  }

  void Check() const {
    if (failure) std::rethrow_exception(failure);
  }

  const File& file;
  uint64_t size = file.Size();
  uint64_t offset = 0;
  std::exception_ptr failure;
};

ZipMember::~ZipMember() = default;

ZipMember::ZipMember(const File& file)
    : stream_(std::make_unique<Stream>(Stream{file})), archive_(stream_->Open(), unzClose) {
  const std::string& name = file.Path().native();
  const auto listed = archive_ ? ListFiles(archive_.get()) : std::nullopt;
  stream_->Check();
  if (!listed)
    throw FatalError(name + " is a zip archive that is truncated or damaged",
                     "get the file again; `unzip -t` checks it");
  const std::vector<std::string>& files = *listed;
  if (std::ranges::count(files, "[Content_Types].xml") + std::ranges::count(files, "mimetype") !=
      0) {
    throw FatalError(
        name + " is a workbook (.xlsx or .ods) or another Office file, which Faro does not read",
        "save the sheet as CSV");
  }
  if (files.size() != 1) {
    throw FatalError(
        fmt::format("{} is a zip archive of {}, and Faro reads one of a single file", name,
                    files.empty()
                        ? "no file"
                        : fmt::format("several files, such as {} and {}", files[0], files[1])),
        "unzip it, and name the files that you want");
  }
  unz_file_info64 info{};
  unzGetCurrentFileInfo64(archive_.get(), &info, nullptr, 0, nullptr, 0, nullptr, 0);
  const bool is_encrypted = (info.flag & 1) != 0;
  if (is_encrypted || (info.compression_method != 0 && info.compression_method != Z_DEFLATED)) {
    throw FatalError(
        fmt::format("{} is a zip archive that is {}", name,
                    is_encrypted ? "encrypted" : "compressed by another method than deflate"),
        "unzip it first");
  }
  if (unzOpenCurrentFile(archive_.get()) != UNZ_OK)
    throw FatalError(name + " is a zip archive that is damaged",
                     "get the file again; `unzip -t` checks it");
  size_ = info.uncompressed_size;
  stored_size_ = info.compressed_size;
}

size_t ZipMember::Read(std::span<char> buffer) {
  if (ended_ || buffer.empty()) return 0;
  const int got =
      unzReadCurrentFile(archive_.get(), buffer.data(),
                         static_cast<unsigned>(std::min<size_t>(buffer.size(), INT32_MAX)));
  stream_->Check();
  if (got < 0) throw DamagedArchive("incorrect data");
  read_ += static_cast<uint64_t>(got);
  ended_ = got == 0;
  if (ended_ && (read_ != size_ || unzCloseCurrentFile(archive_.get()) != UNZ_OK))
    throw DamagedArchive("incorrect checksum");
  return static_cast<size_t>(got);
}

uint64_t ZipMember::StoredOffset() const {
  return static_cast<uint64_t>(__uint128_t{read_} * stored_size_ / std::max<uint64_t>(size_, 1));
}

}  // namespace faro
