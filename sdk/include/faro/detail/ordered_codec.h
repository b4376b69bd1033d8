// Turns values into bytes that compare, unsigned, as the values do. docs/internals/formats.md has
// the table.
//
// `kDescending` inverts every byte. `kLast` says that nothing follows in the key, so an ascending
// string needs neither escapes nor a terminator. Otherwise no encoding is a prefix of another.
#pragma once

#include <faro/detail/bytes.h>
#include <faro/detail/reflect.h>

namespace faro::detail {

template <class T>
using BitsOf =
    std::conditional_t<sizeof(T) == 1, uint8_t,
                       std::conditional_t<sizeof(T) == 2, uint16_t,
                                          std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;

template <class T>
inline constexpr BitsOf<T> kSignBit = BitsOf<T>{1} << (8 * sizeof(T) - 1);

// What to flip in an integer's bits so that they order as it does. A char is a byte, as in strings.
template <class T>
constexpr BitsOf<T> SignFlip() {
  if constexpr (std::is_enum_v<T>) {
    return SignFlip<std::underlying_type_t<T>>();
  } else if constexpr (Moment<T>) {
    return SignFlip<typename T::rep>();
  } else {
    return std::is_signed_v<T> && !std::same_as<T, char> ? kSignBit<T> : 0;
  }
}

// An unsigned number that orders as `value` does. -0.0 equals 0.0; NaNs are equal and greatest.
template <Scalar T>
BitsOf<T> OrderedBits(T value) {
  using Bits = BitsOf<T>;
  if constexpr (Real<T>) {
    // By bits, not by comparison, so that it also holds in a job built with -ffast-math.
    constexpr Bits kInfinity = sizeof(T) == 4 ? Bits{0xff} << 23 : Bits{0x7ff} << 20 << 16 << 16;
    const auto bits = std::bit_cast<Bits>(value);
    const Bits magnitude = bits & ~kSignBit<T>;
    if (magnitude > kInfinity) return ~Bits{0};
    return bits == magnitude || magnitude == 0 ? magnitude | kSignBit<T> : ~bits;
  } else {
    return std::bit_cast<Bits>(value) ^ SignFlip<T>();
  }
}

inline constexpr char kTerminator = 0;
inline constexpr char kEscape = 1;  // Followed by one more than the byte that it stands for.

template <bool kDescending>
constexpr char Directed(char byte) {
  return kDescending ? static_cast<char>(~byte) : byte;
}

// Copies the text, and returns whether any of its bytes needs an escape. A short copy is not read
// back, since a wide load has to wait for the narrow stores before it.
inline bool CopyAndCheck(char* out, std::string_view text) {
  if (ShortText::Holds(text.size())) {
    const ShortText pieces(text);
    pieces.CopyTo(out);
    const auto below_two = [](uint64_t bytes) { return (bytes - 0x0202020202020202) & ~bytes; };
    return ((below_two(pieces.Outer()) | below_two(pieces.Inner())) & 0x8080808080808080) != 0;
  }
  char* const end = Copy(out, text);
  if (text.size() > 16) return FindEither(out, end, kTerminator, kEscape) != end;
  return !text.empty() &&
         std::min({static_cast<uint8_t>(text.front()), static_cast<uint8_t>(text[text.size() / 2]),
                   static_cast<uint8_t>(text.back())}) <= kEscape;
}

template <bool kDescending>
char* PutEscaped(char* out, std::string_view text) {
  char* end = out + text.size();
  if (CopyAndCheck(out, text)) [[unlikely]] {
    end = out;
    for (const char byte : text) {
      const bool special = byte == kTerminator || byte == kEscape;
      if (special) *end++ = kEscape;
      *end++ = static_cast<char>(byte + (special ? 1 : 0));
    }
  }
  *end++ = kTerminator;
  if constexpr (kDescending) std::transform(out, end, out, Directed<true>);
  return end;
}

// `out` is padded and has MaxSize(value) bytes of room.
template <bool kDescending, bool kLast, class T>
char* PutOrdered(char* out, const T& value) {
  if constexpr (Scalar<T>) {
    const BitsOf<T> bits = SwapBytes(OrderedBits(value));
    out = Store(out, kDescending ? static_cast<BitsOf<T>>(~bits) : bits);
  } else if constexpr (String<T>) {
    out = kLast && !kDescending ? Copy(out, value) : PutEscaped<kDescending>(out, value);
  } else if constexpr (Optional<T>) {
    out = PutOrdered<kDescending, false>(out, value.has_value());
    if (value) out = PutOrdered<kDescending, kLast>(out, *value);
  } else if constexpr (Vector<T>) {
    for (const auto& element : value) {
      out = PutOrdered<kDescending, false>(PutOrdered<kDescending, false>(out, true), element);
    }
    out = PutOrdered<kDescending, false>(out, false);
  } else {
    ForEachField(value, [&](const auto& field, auto index) {
      out = PutOrdered<kDescending, (kLast && index + 1 == kFieldCount<T>)>(out, field);
    });
  }
  return out;
}

// Reads the fields of one key. Views borrow from the key or, where its bytes differ from the
// text's, from `scratch`.
class OrderedReader {
 public:
  OrderedReader(std::string_view padded_key, PaddedBuffer& scratch)
      : begin_(padded_key.data()), at_(begin_), end_(at_ + padded_key.size()), scratch_(scratch) {}

  // Floating-point numbers are passed over: their encoding has lost -0.0 and the kind of NaN.
  template <bool kDescending, bool kLast, class T>
  void Get(T& value) {
    if constexpr (Real<T>) {
      at_ += sizeof(T);
    } else if constexpr (Scalar<T>) {
      auto bits = SwapBytes(Load<BitsOf<T>>(at_));
      if (kDescending) bits = static_cast<BitsOf<T>>(~bits);
      value = std::bit_cast<T>(static_cast<BitsOf<T>>(bits ^ SignFlip<T>()));
      at_ += sizeof(T);
    } else if constexpr (String<T>) {
      value = kLast && !kDescending ? TakeUpTo(end_) : GetEscaped<kDescending>();
    } else if constexpr (Optional<T>) {
      value.reset();
      if (GetFlag<kDescending>()) Get<kDescending, kLast>(value.emplace());
    } else if constexpr (Vector<T>) {
      value.clear();
      while (GetFlag<kDescending>()) Get<kDescending, false>(value.emplace_back());
    } else {
      ForEachField(value, [this](auto& field, auto index) {
        this->template Get<kDescending, (kLast && index + 1 == kFieldCount<T>)>(field);
      });
    }
  }

  size_t Consumed() const { return static_cast<size_t>(at_ - begin_); }

 private:
  template <bool kDescending>
  bool GetFlag() {
    return Directed<kDescending>(*at_++) != 0;
  }

  std::string_view TakeUpTo(const char* stop) {
    const std::string_view text(at_, static_cast<size_t>(stop - at_));
    at_ = stop;
    return text;
  }

  template <bool kDescending>
  std::string_view GetEscaped() {
    if constexpr (!kDescending) {
      const char* stop = FindEither(at_, end_, kTerminator, kEscape);
      if (*stop == kTerminator) [[likely]] {
        const std::string_view text = TakeUpTo(stop);
        ++at_;
        return text;
      }
    }
    // A text is never longer than its encoding, so each has a place of its own in the scratch.
    char* const text = scratch_.Reserve(static_cast<size_t>(end_ - begin_)) + Consumed();
    char* out = text;
    for (char byte = 0; (byte = Directed<kDescending>(*at_++)) != kTerminator;) {
      *out++ = byte == kEscape ? static_cast<char>(Directed<kDescending>(*at_++) - 1) : byte;
    }
    return {text, static_cast<size_t>(out - text)};
  }

  const char* begin_;
  const char* at_;
  const char* end_;
  PaddedBuffer& scratch_;
};

}  // namespace faro::detail
