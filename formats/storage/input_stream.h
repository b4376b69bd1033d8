// The bytes of an input file, decompressed if need be.
#pragma once

#include <atomic>
#include <vector>

#include "common/errors/error.h"
#include "common/files/file.h"
#include "common/text/text.h"
#include "formats/storage/file_kind.h"
#include "formats/storage/read_ahead.h"
#include "formats/storage/seek_index.h"
#include "formats/storage/zip_member.h"

namespace faro {

// What a decompressor may hold under a task's budget.
uint64_t WindowLimit(uint64_t memory);
// Says that a file needs more.
Error WindowError(const fs::path& path, const WindowTooLarge& window);

// From now on this process reaches any offset of that file's text by its index. It keeps only one.
void UseSeekIndex(std::string path, std::shared_ptr<const SeekIndex> index);

// For reading at any offset: a file that is not compressed, or the text of one that has an index.
File OpenSeekableText(const std::string& path);

// Throws Error, which names the file, for anything that would be misread: a damaged or truncated
// archive, UTF-16, or a format that Faro does not read.
class InputStream {
 public:
  // `offset` is after decompression, so a compressed file with no index is read up to it. `memory`
  // is the task's budget.
  InputStream(const fs::path& path, uint64_t offset, uint64_t memory,
              Expected expected = Expected::kNarrowText);

  // Returns 0 only at the end.
  size_t Read(std::span<char> buffer);

  bool IsCompressed() const { return codec_ != Codec::kNone; }
  uint64_t StoredSize() const { return file_.Size(); }
  // Only in a file that is not compressed.
  void Seek(uint64_t offset) { stored_offset_ = offset; }

  // How far it has read in the file as it is stored.
  uint64_t StoredOffset() const { return stored_offset_; }

 private:
  size_t ReadCompressed(std::span<char> buffer);
  size_t Decompress(std::span<char> buffer);
  void Pump(std::span<char>& room);
  std::span<char> ReadStored();
  [[noreturn]] void Refuse(std::string_view fault) const;

  File file_;
  Expected expected_;
  Codec codec_;
  std::shared_ptr<const SeekIndex> index_;
  size_t next_unit_ = 0;
  std::optional<ZipMember> zip_;
  std::unique_ptr<Decompressor> decompressor_;
  std::atomic<uint64_t> stored_offset_;
  uint64_t produced_ = 0;
  std::vector<char> stored_;
  std::span<char> unread_;
  bool between_members_ = false;
  std::optional<std::string> fault_;  // Met after the bytes that were last returned.
  // Once a compressed file has proved long, this has a thread decompress it while the job reads.
  std::unique_ptr<ReadAhead> ahead_;
};

}  // namespace faro
