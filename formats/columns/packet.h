// A packet is a list of buffers. Faro exchanges rows with Python and with the Arrow program in
// nothing else, as docs/internals/formats.md describes. python/faro/_packets.py is Python's end.
#pragma once

#include <faro/raw/bytes.h>

#include <optional>
#include <vector>

namespace faro::batches {

// It opens a file of packets. The last byte is the version, of the conversation with Python too.
inline constexpr std::string_view kMagic{"FARO\0BT\2", 8};

using Buffers = std::vector<std::string_view>;

// An array is these buffers, and then its children's. The first three are as Arrow has them. The
// last lists the rows that are null there since their values are of another kind: each is its row,
// its kind and its size as uint32_t, and its text.
enum : uint8_t { kValidity, kOffsets, kValues, kOthers, kBuffersOfArray };

// Every size is one of these, and every buffer starts at a multiple of its size.
using Word = uint64_t;

constexpr size_t Aligned(size_t size) {
  return (size + sizeof(Word) - 1) / sizeof(Word) * sizeof(Word);
}

template <class T>
std::string_view BytesOf(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <class T>
  requires std::is_trivially_copyable_v<T>
std::string_view BytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class T>
T ValueAt(std::string_view buffer, size_t index) {
  T value;
  std::memcpy(&value, buffer.data() + index * sizeof(T), sizeof(T));
  return value;
}

inline size_t SizeOfPacket(const Buffers& buffers) {
  size_t size = sizeof(Word) * (2 + buffers.size());
  for (const std::string_view buffer : buffers) size += Aligned(buffer.size());
  return size;
}

// Writes the size of all that follows, the number of buffers, the size of each, and the buffers.
inline char* PutPacket(char* out, const Buffers& buffers) {
  out = detail::Store(out, Word{SizeOfPacket(buffers) - sizeof(Word)});
  out = detail::Store(out, Word{buffers.size()});
  for (const std::string_view buffer : buffers) out = detail::Store(out, Word{buffer.size()});
  for (const std::string_view buffer : buffers)
    out = std::fill_n(raw::Copy(out, buffer), Aligned(buffer.size()) - buffer.size(), '\0');
  return out;
}

inline void AddPacket(const Buffers& buffers, raw::ByteBuilder& out) {
  out.Extend(PutPacket(out.Room(SizeOfPacket(buffers)), buffers));
}

// Takes what follows a packet's first word. Returns nothing if that is damaged.
inline std::optional<Buffers> SplitPacket(std::string_view body) {
  if (body.size() < sizeof(Word) || body.size() % sizeof(Word) != 0) return std::nullopt;
  const Word count = ValueAt<Word>(body, 0);
  if (count >= body.size() / sizeof(Word)) return std::nullopt;
  std::string_view rest = body.substr(sizeof(Word) * (1 + count));
  Buffers buffers;
  for (Word i = 1; i <= count; ++i) {
    const Word size = ValueAt<Word>(body, i);
    if (size > rest.size()) return std::nullopt;
    buffers.push_back(rest.substr(0, size));
    rest.remove_prefix(Aligned(size));
  }
  return buffers;
}

// Of a whole packet. One that is damaged has none.
inline Buffers BuffersIn(std::string_view packet) {
  return SplitPacket(packet.substr(sizeof(Word))).value_or(Buffers());
}

}  // namespace faro::batches
