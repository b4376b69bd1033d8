// The one file in a zip archive.
#pragma once

#include <memory>

#include "common/files/file.h"

namespace faro {

class ZipMember {
 public:
  // Folders do not count, nor what macOS adds. Throws Error for a workbook, for any other number of
  // files, and for one that cannot be opened.
  // `file` must outlive it.
  explicit ZipMember(const File& file);
  ~ZipMember();

  // Returns 0 only at the end. Throws DamagedArchive.
  size_t Read(std::span<char> buffer);
  // About how far it has read in the archive.
  uint64_t StoredOffset() const;

 private:
  struct Stream;

  std::unique_ptr<Stream> stream_;
  std::unique_ptr<void, int (*)(void*)> archive_;
  uint64_t size_ = 0;
  uint64_t stored_size_ = 0;
  uint64_t read_ = 0;
  bool ended_ = false;
};

}  // namespace faro
