#include "common/connections/frame.h"

#include <faro/detail/bytes.h>
#include <fmt/format.h>

#include "common/errors/error.h"

namespace faro {

std::string EncodeFrame(const Message& message) {
  std::string frame(kFrameHeaderSize, '\0');
  if (!message.AppendToString(&frame)) throw FatalError("a message is too large to send");
  detail::Store(frame.data(), static_cast<uint32_t>(frame.size() - kFrameHeaderSize));
  return frame;
}

size_t DecodeFrameSize(const char* header, size_t limit) {
  const size_t size = detail::Load<uint32_t>(header);
  if (size > limit) {
    throw TransientError(fmt::format("a frame of {} bytes is over the limit of {}", size, limit));
  }
  return size;
}

void ParseFrame(std::string_view payload, Message& message) {
  if (!message.ParseFromArray(payload.data(), static_cast<int>(payload.size()))) {
    throw TransientError(fmt::format("a frame is not a {}", message.GetTypeName()));
  }
}

void FrameDecoder::Feed(std::string_view bytes) {
  buffer_.erase(0, std::exchange(consumed_, 0));
  if (buffer_.empty() && buffer_.capacity() > kMiB) buffer_.shrink_to_fit();
  buffer_.append(bytes);
}

std::optional<std::string_view> FrameDecoder::Next(size_t limit) {
  const std::string_view pending = std::string_view(buffer_).substr(consumed_);
  if (pending.size() < kFrameHeaderSize) return std::nullopt;
  const size_t size = DecodeFrameSize(pending.data(), limit);
  if (pending.size() - kFrameHeaderSize < size) return std::nullopt;
  consumed_ += kFrameHeaderSize + size;
  return pending.substr(kFrameHeaderSize, size);
}

}  // namespace faro
