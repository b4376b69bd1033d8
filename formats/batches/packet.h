// A packet is a list of buffers. Faro and its Python package exchange nothing else, as
// docs/formats.md describes. python/faro/_packets.py is the other end.
#pragma once

#include <faro/raw/bytes.h>

#include <optional>
#include <vector>

namespace faro::batches {

// It opens a file of packets. The last byte is the version, of the conversation with Python too.
inline constexpr std::string_view kMagic{"FARO\0BT\1", 8};

using Buffers = std::vector<std::string_view>;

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
T ValueAt(std::string_view buffer, size_t index) {
  T value;
  std::memcpy(&value, buffer.data() + index * sizeof(T), sizeof(T));
  return value;
}

// `out` is empty. It gets the size of all that follows, the number of buffers, the size of each,
// and the buffers.
inline void AddPacket(const Buffers& buffers, raw::ByteBuilder& out) {
  std::vector<Word> head = {sizeof(Word) * (1 + buffers.size()), buffers.size()};
  for (const std::string_view buffer : buffers) {
    head[0] += Aligned(buffer.size());
    head.push_back(buffer.size());
  }
  out.Add(BytesOf(head));
  for (const std::string_view buffer : buffers) {
    if (!buffer.empty()) out.Add(buffer);
    while (out.Size() % sizeof(Word) != 0) out.Add('\0');
  }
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

// Values that may be null, in the buffers that Apache Arrow has for them. A column is all of words
// or all of texts.
class ColumnBuffers {
 public:
  void AddWord(uint64_t word) {
    char* const out = data_.Room(sizeof word);
    std::memcpy(out, &word, sizeof word);
    data_.Extend(out + sizeof word);
  }
  void AddText(std::string_view padded) {
    data_.Extend(raw::CopyPadded(data_.Room(padded.size()), padded.data(), padded.size()));
    offsets_.push_back(static_cast<int32_t>(data_.Size()));
  }
  // The row still needs a word or a text.
  void MarkNull(size_t row) {
    validity_.resize(row / 8 + 1, UINT8_MAX);
    validity_[row / 8] ^= static_cast<uint8_t>(1U << row % 8);
  }

  // The bits of the rows that are not null, if any is; where texts start and end; and the values.
  void List(size_t rows, Buffers& buffers) {
    if (!validity_.empty()) validity_.resize((rows + 7) / 8, UINT8_MAX);
    buffers.insert(buffers.end(), {BytesOf(validity_), BytesOf(offsets_), data_.View()});
  }

  void Clear() {
    validity_.clear();
    offsets_.resize(1);
    data_.Clear();
  }

 private:
  std::vector<uint8_t> validity_;
  std::vector<int32_t> offsets_ = {0};
  raw::ByteBuilder data_;
};

}  // namespace faro::batches
