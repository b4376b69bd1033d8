// The frames of formats/arrow/protocol.h on a pipe. Each returns false if the other end has gone.
#pragma once

#include <faro/detail/bytes.h>
#include <unistd.h>

#include <cerrno>

#include "formats/arrow/protocol.h"

namespace faro::arrow_protocol {

template <class Byte>
bool Transfer(auto move, int fd, Byte* bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t moved = TEMP_FAILURE_RETRY(move(fd, bytes + done, size - done));
    if (moved <= 0) return false;
    done += static_cast<size_t>(moved);
  }
  return true;
}

inline bool SendFrame(int fd, Code code, std::string_view bytes) {
  const FrameHeader header{code, bytes.size()};
  return Transfer(::write, fd, reinterpret_cast<const char*>(&header), sizeof header) &&
         Transfer(::write, fd, bytes.data(), bytes.size());
}

inline bool ReceiveFrame(int fd, FrameHeader& header, detail::PaddedBuffer& bytes) {
  return Transfer(::read, fd, reinterpret_cast<char*>(&header), sizeof header) &&
         Transfer(::read, fd, bytes.Reserve(header.size), header.size);
}

}  // namespace faro::arrow_protocol
