// The kinds of type that keys and values are made of, and a way to visit their fields.
#pragma once

#include <faro/time.h>

#include <boost/pfr/core.hpp>
#include <concepts>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

namespace faro {

// The value of a record that has only a key.
struct Nothing {};

}  // namespace faro

namespace faro::detail {

template <class T, template <class...> class Template>
inline constexpr bool kIsA = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool kIsA<Template<Arguments...>, Template> = true;

template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;
template <class T>
concept Moment = std::same_as<T, Time> || std::same_as<T, Date>;

template <class T>
concept Scalar =
    ((std::integral<T> || std::is_enum_v<T>) && sizeof(T) <= 8) || Real<T> || Moment<T>;
template <class T>
concept String = std::same_as<T, std::string> || std::same_as<T, std::string_view>;
template <class T>
concept Optional = kIsA<T, std::optional>;
template <class T>
concept Vector = kIsA<T, std::vector> && !std::same_as<T, std::vector<bool>>;
template <class T>
concept OrderedMap = kIsA<T, std::map>;
template <class T>
concept Tuple = requires { std::tuple_size<T>::value; };
template <class T>
concept Struct = std::is_class_v<T> && std::is_aggregate_v<T> && !Tuple<T>;
template <class T>
concept Composite = Tuple<T> || Struct<T>;

// References to the fields of a composite; anything else is its own one field.
template <class T>
constexpr auto Tie(T& object) {
  using Plain = std::remove_const_t<T>;
  if constexpr (Tuple<Plain>) {
    return std::apply([](auto&... fields) { return std::tie(fields...); }, object);
  } else if constexpr (Struct<Plain> && std::is_empty_v<Plain>) {
    return std::tuple<>();
  } else if constexpr (Struct<Plain>) {
    return boost::pfr::structure_tie(object);
  } else {
    return std::tie(object);
  }
}

template <class T>
inline constexpr size_t kFieldCount = std::tuple_size_v<decltype(Tie(std::declval<T&>()))>;

template <class T, size_t I>
using FieldType = std::remove_cvref_t<std::tuple_element_t<I, decltype(Tie(std::declval<T&>()))>>;

// Calls `visit(field, index)` in order. The index is a std::integral_constant.
template <class T, class Visit>
[[gnu::always_inline]] constexpr void ForEachField(T& object, Visit visit) {
  [&]<size_t... I>(std::index_sequence<I...>) __attribute__((always_inline)) {
    [[maybe_unused]] const auto fields = Tie(object);
    (visit(std::get<I>(fields), std::integral_constant<size_t, I>()), ...);
  }(std::make_index_sequence<kFieldCount<T>>());
}

// Whether `Test` holds for T or for anything within it.
template <template <class> class Test, class T>
constexpr bool Contains() {
  if constexpr (Test<T>::value) {
    return true;
  } else if constexpr (Optional<T> || Vector<T> || OrderedMap<T>) {
    return Contains<Test, typename T::value_type>();
  } else if constexpr (Composite<T>) {
    return []<size_t... I>(std::index_sequence<I...>) {
      return (Contains<Test, FieldType<T, I>>() || ...);
    }(std::make_index_sequence<kFieldCount<T>>());
  } else {
    return false;
  }
}

template <class T>
using IsUnsupported = std::bool_constant<!(Scalar<T> || String<T> || Optional<T> || Vector<T> ||
                                           OrderedMap<T> || Composite<T>)>;
template <class T>
using IsOrderedMap = std::bool_constant<OrderedMap<T>>;
template <class T>
using IsView = std::is_same<T, std::string_view>;
template <class T>
using IsReal = std::bool_constant<Real<T>>;

template <class T>
concept StructWithLess = Struct<T> && requires(const T& a) { a < a; };
template <class T>
using DefinesLess = std::bool_constant<StructWithLess<T>>;

template <class T>
concept Storable = !Contains<IsUnsupported, T>();

}  // namespace faro::detail
