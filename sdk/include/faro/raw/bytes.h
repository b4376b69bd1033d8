// Fast ways to build and to take apart the bytes of records.
#pragma once

#include <faro/detail/describe.h>
#include <faro/detail/message_codec.h>
#include <faro/detail/ordered_codec.h>

namespace faro::raw {

// Each is described where it is defined.
using detail::ComparePadded;
using detail::Copy;
using detail::CopyPadded;
using detail::Decode;
using detail::Encode;
using detail::EqualPadded;
using detail::FindEither;
using detail::FormatNumber;
using detail::GetPlain;
using detail::GetVarint;
using detail::kMaxNumberWidth;
using detail::kMaxVarintSize;
using detail::PaddedBuffer;
using detail::Prefix;
using detail::PutOrdered;
using detail::PutVarint;
using detail::Quote;

// Writes a padded text as a cell for Writer::AddCells, in padded room for it and a varint.
inline char* PutCell(char* out, std::string_view padded) {
  return CopyPadded(PutVarint(out, detail::CellHeader(padded.size(), false)), padded.data(),
                    padded.size());
}

// The same for a cell that may have a kind of its own, which takes two more bytes.
inline char* PutCell(char* out, Cell cell) {
  if (cell.kind != CellKind::kUnknown) [[unlikely]] {
    out = detail::Store(detail::Store(out, detail::kKindOfCell), cell.kind);
  }
  return PutCell(out, cell.View());
}

// Reads what PutCell wrote, and moves past it.
inline Cell GetCell(const char*& at) {
  CellKind kind = CellKind::kUnknown;
  if (*at == detail::kKindOfCell) [[unlikely]] {
    kind = static_cast<CellKind>(at[1]);
    at += 2;
  }
  const size_t size = GetVarint(at) / 2;
  return {std::exchange(at, at + size), size, kind};
}

// Padded bytes that are built up and cleared again for every row, without allocating.
class ByteBuilder {
 public:
  // Padded room at the end, of which Extend then keeps some.
  char* Room(size_t size) {
    if (size_ + size > bytes_.Capacity()) [[unlikely]] {
      bytes_.Reserve(2 * (size_ + size), size_);
    }
    return bytes_.Data() + size_;
  }
  void Extend(const char* end) { size_ = static_cast<size_t>(end - bytes_.Data()); }

  void Add(std::string_view text) { Extend(Copy(Room(text.size()), text)); }
  void Add(char byte) { Extend(detail::Store(Room(1), byte)); }

  // These two take whatever a faro::Job's key may hold. This one is for GetPlain to read.
  template <class T>
  void AddPlain(const T& value) {
    Extend(detail::PutPlain(Room(detail::MaxSize(value)), value));
  }

  // As bytes that order as the values do, and of which none is a prefix of another.
  template <bool kDescending = false, class T>
  void AddOrdered(const T& value) {
    Extend(PutOrdered<kDescending, false>(Room(detail::MaxSize(value)), value));
  }

  void AddCell(std::string_view padded) {
    Extend(PutCell(Room(kMaxVarintSize + padded.size()), padded));
  }

  void AddCell(Cell cell) { Extend(PutCell(Room(2 + kMaxVarintSize + cell.size), cell)); }

  std::string_view View() const { return {bytes_.Data(), size_}; }
  size_t Size() const { return size_; }
  void Clear() { size_ = 0; }
  void Truncate(size_t size) { size_ = size; }

 private:
  PaddedBuffer bytes_{256};
  size_t size_ = 0;
};

}  // namespace faro::raw
