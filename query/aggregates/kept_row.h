// A key and a cell, as a group's slot in a hash table keeps those of its best row so far.
#pragma once

#include "query/aggregates/accumulator.h"

namespace faro::query {

// The rest of its key, and then its cell, lie elsewhere in the table. Zeros are one with neither.
struct KeptRow {
  // As a padded key compares with its own.
  int Compare(std::string_view key, const raw::GroupTable& table) const {
    const uint64_t start = raw::Prefix(key.data(), key.size());
    // No key is a prefix of another.
    if (start != lead || key.size() <= sizeof lead) [[likely]] {
      return static_cast<int>(start > lead) - static_cast<int>(start < lead);
    }
    return raw::ComparePadded(key.substr(sizeof lead), {table.At(place), RestSize()});
  }

  // The key is padded. Neither is over kLongestInTable.
  [[gnu::always_inline]] void Keep(std::string_view key, Cell cell, raw::GroupTable& table) {
    const std::string_view rest = key.substr(std::min(key.size(), sizeof lead));
    const uint32_t kind = cell.kind == kOwnKinds[0] ? 0 : cell.kind == kOwnKinds[1] ? 1 : 2;
    KeptRow kept{raw::Prefix(key.data(), key.size()),
                 place,
                 static_cast<uint32_t>(key.size() & kLongestInTable),
                 static_cast<uint32_t>(cell.size & kLongestInTable),
                 kind & 3,
                 capacity};
    if (const size_t words = (rest.size() + cell.size + 7) / 8; words > kept.capacity) {
      kept.place = table.Allocate(8 * words);
      kept.capacity = words & 1023;
    }
    *this = kept;
    CopyBriefly(CopyBriefly(table.At(kept.place), rest), cell.View());
  }

  void AddKeyTo(ByteBuilder& bytes, const raw::GroupTable& table) const {
    const size_t begin = bytes.Size();
    bytes.AddOrdered(lead);
    bytes.Add({table.At(place), RestSize()});
    bytes.Truncate(begin + key_size);
  }

  Cell CellIn(const raw::GroupTable& table) const {
    return {table.At(place) + RestSize(), cell_size, kOwnKinds[cell_kind]};
  }

  size_t RestSize() const { return key_size - std::min<size_t>(key_size, sizeof lead); }

  // With no call for a text of up to 32 bytes, and nothing written past it.
  [[gnu::always_inline]] static char* CopyBriefly(char* to, std::string_view text) {
    if (text.size() - 17 >= 16) return raw::Copy(to, text);
    std::memcpy(to, text.data(), 16);
    std::memcpy(to + text.size() - 16, text.data() + text.size() - 16, 16);
    return to + text.size();
  }

  // All that a table's cell can have as its own.
  static constexpr std::array kOwnKinds = {CellKind::kUnknown, CellKind::kText, CellKind::kJson};

  uint64_t lead;  // The key's first bytes.
  uint32_t place;
  uint32_t key_size : 10;
  uint32_t cell_size : 10;
  uint32_t cell_kind : 2;  // Its place in kOwnKinds.
  uint32_t capacity : 10;  // In words of 8 bytes.
};

}  // namespace faro::query
