// Turns values into bytes and back, exactly, where their order does not matter.
#pragma once

#include <faro/detail/bytes.h>
#include <faro/detail/reflect.h>

namespace faro::detail {

constexpr uint32_t AddSizes(uint32_t a, uint32_t b) {
  return a == kVariableSize || b == kVariableSize ? kVariableSize : a + b;
}

// The size of every T in both the plain and the ordered encoding, or kVariableSize.
template <class T>
constexpr uint32_t FixedSize() {
  if constexpr (Scalar<T>) {
    return sizeof(T);
  } else if constexpr (Composite<T>) {
    return []<size_t... I>(std::index_sequence<I...>) {
      uint32_t size = 0;
      ((size = AddSizes(size, FixedSize<FieldType<T, I>>())), ...);
      return size;
    }(std::make_index_sequence<kFieldCount<T>>());
  } else {
    return kVariableSize;
  }
}

// Room that is enough for `value` in either encoding.
template <class T>
size_t MaxSize(const T& value) {
  if constexpr (FixedSize<T>() != kVariableSize) {
    return FixedSize<T>();
  } else if constexpr (String<T>) {
    return 2 * value.size() + kMaxVarintSize;
  } else if constexpr (Optional<T>) {
    return 1 + (value ? MaxSize(*value) : 0);
  } else if constexpr (Vector<T> || OrderedMap<T>) {
    size_t size = kMaxVarintSize;
    for (const auto& element : value) size += 1 + MaxSize(element);
    return size;
  } else {
    size_t size = 0;
    ForEachField(value, [&](const auto& field, auto) { size += MaxSize(field); });
    return size;
  }
}

template <class T>
char* PutPlain(char* out, const T& value) {
  if constexpr (Scalar<T>) {
    out = Store(out, value);
  } else if constexpr (String<T>) {
    out = Copy(PutVarint(out, static_cast<uint32_t>(value.size())), value);
  } else if constexpr (Optional<T>) {
    out = Store(out, value.has_value());
    if (value) out = PutPlain(out, *value);
  } else if constexpr (Vector<T> || OrderedMap<T>) {
    out = PutVarint(out, static_cast<uint32_t>(value.size()));
    for (const auto& element : value) out = PutPlain(out, element);
  } else {
    ForEachField(value, [&](const auto& field, auto) { out = PutPlain(out, field); });
  }
  return out;
}

// Views in `value` borrow from `in`.
template <class T>
const char* GetPlain(const char* in, T& value) {
  if constexpr (Scalar<T>) {
    value = Load<T>(in);
    in += sizeof(T);
  } else if constexpr (String<T>) {
    const uint32_t size = GetVarint(in);
    value = std::string_view(in, size);
    in += size;
  } else if constexpr (Optional<T>) {
    value.reset();
    if (*in++ != 0) in = GetPlain(in, value.emplace());
  } else if constexpr (Vector<T>) {
    value.resize(GetVarint(in));
    for (auto& element : value) in = GetPlain(in, element);
  } else if constexpr (OrderedMap<T>) {
    value.clear();
    for (uint32_t left = GetVarint(in); left > 0; --left) {
      std::pair<typename T::key_type, typename T::mapped_type> entry{};
      in = GetPlain(in, entry);
      value.emplace_hint(value.end(), std::move(entry));
    }
  } else {
    ForEachField(value, [&](auto& field, auto) { in = GetPlain(in, field); });
  }
  return in;
}

}  // namespace faro::detail
