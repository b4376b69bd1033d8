// Memory straight from the kernel.
#pragma once

#include <sys/mman.h>

#include <span>

#include "common/errors/error.h"
#include "common/files/fd.h"
#include "common/text/text.h"

namespace faro {

// A file of zeros that is on no disk, for processes to share.
inline Fd MakeMemoryFile(size_t size) {
  Fd file(::memfd_create("faro", MFD_CLOEXEC));
  if (!file || ::ftruncate(file.Get(), static_cast<off_t>(size)) != 0)
    throw SystemError(errno, "cannot make shared memory");
  return file;
}

class Mapping {
 public:
  // Private memory, whose pages cost nothing until they are used. Huge pages spare a sort most of
  // its TLB misses, and a job that starts programs need not copy the page tables.
  explicit Mapping(size_t size) : Mapping(size, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1) {
    ::madvise(bytes_.data(), size, MADV_HUGEPAGE);
    ::madvise(bytes_.data(), size, MADV_DONTFORK);
  }

  // The start of a file, shared with whoever else maps it.
  Mapping(int fd, size_t size) : Mapping(size, MAP_SHARED, fd) {}

  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() { ::munmap(bytes_.data(), bytes_.size()); }

  std::span<char> Bytes() const { return bytes_; }

  template <class T>
  T& As() const {
    return *reinterpret_cast<T*>(bytes_.data());
  }

 private:
  Mapping(size_t size, int flags, int fd) {
    void* const bytes = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, fd, 0);
    if (bytes == MAP_FAILED) {
      throw FatalError("the system refused " + FormatSize(size) + " of memory", "lower --memory");
    }
    bytes_ = {static_cast<char*>(bytes), size};
  }

  std::span<char> bytes_;
};

}  // namespace faro
