// One end of the frames of formats/arrow/protocol.h. A header goes by pipe. The bytes after it lie
// in memory that both ends have mapped, unless they are too many for that.
#pragma once

#include <faro/detail/bytes.h>
#include <unistd.h>

#include <cerrno>

#include "formats/arrow/protocol.h"
#include "formats/columns/packet.h"

namespace faro::arrow_protocol {

// The ends take turns, so neither writes while the other reads.
class FrameChannel {
 public:
  enum class End : uint8_t { kFaro, kProgram };

  // Each end writes in its own half of the memory. It owns neither that nor the descriptors.
  FrameChannel(End end, int in, int out, std::span<char> shared) : in_(in), out_(out) {
    const size_t half = shared.size() / 2;
    ours_ = shared.subspan(end == End::kFaro ? 0 : half, half);
    theirs_ = shared.subspan(end == End::kFaro ? half : 0, half);
  }

  // Makes a packet in the place from which Send need not copy it.
  std::string_view Pack(const batches::Buffers& buffers) {
    const size_t size = batches::SizeOfPacket(buffers);
    char* const packet = IsShared(size) ? ours_.data() : long_sent_.Reserve(size);
    return {packet, batches::PutPacket(packet, buffers)};
  }

  // These two return false if the other end has gone.
  bool Send(Code code, std::string_view bytes) {
    const FrameHeader header{code, bytes.size()};
    const bool is_shared = IsShared(bytes.size());
    if (is_shared && bytes.data() != ours_.data()) std::ranges::copy(bytes, ours_.begin());
    return Transfer(::write, out_, reinterpret_cast<const char*>(&header), sizeof header) &&
           (is_shared || Transfer(::write, out_, bytes.data(), bytes.size()));
  }

  // The bytes are padded, and valid until the next Send.
  bool Receive(Code& code, std::string_view& bytes) {
    FrameHeader header{};
    if (!Transfer(::read, in_, reinterpret_cast<char*>(&header), sizeof header)) return false;
    code = header.code;
    const bool is_shared = IsShared(header.size);
    char* const data = is_shared ? theirs_.data() : long_received_.Reserve(header.size);
    bytes = {data, header.size};
    return is_shared || Transfer(::read, in_, data, header.size);
  }

 private:
  bool IsShared(size_t size) const { return size + raw::kPadding <= ours_.size(); }

  template <class Byte>
  static bool Transfer(auto move, int fd, Byte* bytes, size_t size) {
    for (size_t done = 0; done < size;) {
      const ssize_t moved = TEMP_FAILURE_RETRY(move(fd, bytes + done, size - done));
      if (moved <= 0) return false;
      done += static_cast<size_t>(moved);
    }
    return true;
  }

  int in_;
  int out_;
  std::span<char> ours_;
  std::span<char> theirs_;
  detail::PaddedBuffer long_sent_;
  detail::PaddedBuffer long_received_;
};

}  // namespace faro::arrow_protocol
