#include "formats/values/short_numbers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/values/short_numbers.cc"
#include <hwy/foreach_target.h>  // It has to come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace faro::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kBlock = 64;

void ParseOne(const raw::Cell& cell, char mark, ShortNumber& number) {
  if (!ParseShortNumber(cell.View(), mark, number)) number.places = kNotShort;
}

#if HWY_TARGET == HWY_SCALAR
void ParseBlock(const raw::Cell* cells, size_t stride, char mark, std::span<ShortNumber> numbers) {
  for (ShortNumber& number : numbers) ParseOne(*std::exchange(cells, cells + stride), mark, number);
}
#else
// For each size and each place of the mark, the bytes that put the digits at the end, behind zeros.
constexpr auto kShuffles = [] {
  std::array<std::array<uint8_t, 16>, size_t{16} * 16> shuffles{};
  for (size_t i = 0; i < shuffles.size(); ++i) {
    shuffles[i].fill(0x80);
    size_t to = 16;
    for (size_t from = i / 16; from-- > 0;) {
      if (from != i % 16) shuffles[i][--to] = static_cast<uint8_t>(from);
    }
  }
  return shuffles;
}();

// Puts a cell's digits at the end of sixteen bytes, and its sign and places in two words. It takes
// up to fifteen bytes after the sign, with no branch that depends on them.
HWY_INLINE bool Align(const raw::Cell& cell, char mark, uint8_t* aligned,
                      uint64_t* sign_and_places) {
  const hn::Full128<uint8_t> bytes;
  const size_t sign = *cell.data == '-' ? 1 : 0;
  const char* const text = cell.data + sign;
  const size_t size = cell.size - sign;
  if (size - 1 >= 15) return false;

  const auto digits = hn::Sub(hn::LoadU(bytes, reinterpret_cast<const uint8_t*>(text)),
                              hn::Set(bytes, uint8_t{'0'}));
  std::array<uint8_t, 8> bits;
  hn::StoreMaskBits(bytes, hn::Gt(digits, hn::Set(bytes, uint8_t{9})), bits.data());
  const uint32_t end = 1U << size;
  const uint32_t others =
      detail::Load<uint16_t>(reinterpret_cast<const char*>(bits.data())) & (end - 1);
  const auto point = static_cast<size_t>(__builtin_ctz(others | end));
  hn::Store(hn::TableLookupBytesOr0(digits, hn::LoadU(bytes, kShuffles[16 * size + point].data())),
            bytes, aligned);
  sign_and_places[0] = -sign;
  sign_and_places[1] = size - point - (others != 0 ? 1 : 0);

  // One mark may stand between digits.
  const uint32_t misplaced = others & ((others - 1) | 1 | end >> 1);
  const uint32_t unknown = text[point] == mark && mark != 0 ? 0 : others;
  return (misplaced | unknown) == 0;
}

// Turns each sixteen digits into the units of a number, in place of its sign.
HWY_INLINE void Combine(const uint8_t* aligned, uint64_t* words, size_t count) {
  const hn::CappedTag<uint64_t, 8> eights;
  const hn::Repartition<uint32_t, decltype(eights)> fours;
  const hn::Repartition<uint16_t, decltype(eights)> pairs;
  const hn::Repartition<uint8_t, decltype(eights)> bytes;
  for (size_t at = 0; at < 2 * count; at += hn::Lanes(eights)) {
    const auto digits = hn::BitCast(pairs, hn::Load(bytes, aligned + 8 * at));
    const auto by_two = hn::ShiftRight<8>(hn::Mul(digits, hn::Set(pairs, uint16_t{10 << 8 | 1})));
    const auto by_four =
        hn::ShiftRight<16>(hn::Mul(hn::BitCast(fours, by_two), hn::Set(fours, 100U << 16 | 1)));
    const auto by_eight = hn::Add(hn::MulEven(by_four, hn::Set(fours, 10'000U)),
                                  hn::ShiftRight<32>(hn::BitCast(eights, by_four)));
    const auto units =
        hn::Add(hn::MulEven(hn::BitCast(fours, by_eight), hn::Set(fours, 100'000'000U)),
                hn::Shuffle01(by_eight));
    const auto sides = hn::Load(eights, words + at);
    hn::Store(hn::OddEven(sides, hn::Sub(hn::Xor(units, sides), sides)), eights, words + at);
  }
}

void ParseBlock(const raw::Cell* cells, size_t stride, char mark, std::span<ShortNumber> numbers) {
  static_assert(sizeof(ShortNumber) == 2 * sizeof(uint64_t));
  alignas(64) std::array<uint8_t, 16 * kBlock> aligned;
  alignas(64) std::array<uint64_t, 2 * kBlock> words;
  uint64_t unsure = 0;
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (!Align(cells[i * stride], mark, &aligned[16 * i], &words[2 * i])) [[unlikely]] {
      unsure |= uint64_t{1} << i;
    }
  }
  Combine(aligned.data(), words.data(), numbers.size());
  std::memcpy(static_cast<void*>(numbers.data()), words.data(), numbers.size_bytes());
  for (; unsure != 0; unsure &= unsure - 1) {
    const auto i = static_cast<size_t>(std::countr_zero(unsure));
    ParseOne(cells[i * stride], mark, numbers[i]);
  }
}
#endif

void ParseAll(const raw::Cell* cells, size_t stride, char mark, std::span<ShortNumber> numbers) {
  for (size_t at = 0; at < numbers.size(); at += kBlock) {
    ParseBlock(cells + at * stride, stride, mark,
               numbers.subspan(at, std::min(kBlock, numbers.size() - at)));
  }
}

}  // namespace
}  // namespace faro::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faro {

HWY_EXPORT(ParseAll);

void ParseShortNumbers(const raw::Cell* cells, size_t stride, char mark,
                       std::span<ShortNumber> numbers) {
  HWY_DYNAMIC_DISPATCH(ParseAll)(cells, stride, mark, numbers);
}

}  // namespace faro
#endif
