// The columns of a table that a mapper wants, and how they become the fields of its row.
#pragma once

#include <faro/raw/table.h>

#include <array>

namespace faro {
namespace detail {

template <class T>
ColumnRequest RequestFor() {
  using enum ColumnRequest::Form;
  if constexpr (Optional<T>) {
    ColumnRequest request = RequestFor<typename T::value_type>();
    request.may_be_empty = true;
    return request;
  } else if constexpr (String<T>) {
    return {};
  } else if constexpr (Integer<T>) {
    return {.type = ColumnType::kNumber,
            .form = kInteger,
            .may_be_empty = false,
            .least = std::numeric_limits<T>::min(),
            .most = std::numeric_limits<T>::max()};
  } else if constexpr (Real<T>) {
    return {.type = ColumnType::kNumber, .form = kReal, .may_be_empty = false};
  } else if constexpr (Moment<T>) {
    return {.type = ColumnType::kDate, .form = kMicroseconds, .may_be_empty = false};
  } else {
    static_assert(std::same_as<T, bool>,
                  "a row's field is a string, a number, a bool, a faro::Time or a faro::Date, or a "
                  "std::optional of one");
    return {.form = kBool, .may_be_empty = false};
  }
}

template <class T>
void ReadCell(Cell cell, T& field) {
  if constexpr (Optional<T>) {
    field.reset();
    if (cell.size != 0) ReadCell(cell, field.emplace());
  } else if constexpr (String<T>) {
    field = cell.View();
  } else if constexpr (Real<T>) {
    field = static_cast<T>(Load<double>(cell.data));
  } else if constexpr (Moment<T>) {
    field = std::chrono::floor<typename T::duration>(Load<Time>(cell.data));
  } else {
    field = static_cast<T>(Load<int64_t>(cell.data));
  }
}

}  // namespace detail

// Names a column for each field of Row, a struct or a tuple: Columns<Sale>("store", "amount"). A
// name is matched in any letter case, and a number counts from 1. A std::optional field is empty
// for an empty cell, a string field is "", and any other makes the row a bad record.
template <class Row>
struct Columns {
  template <class... Names>
  explicit Columns(const Names&... columns) : names{std::string(columns)...} {
    static_assert(sizeof...(Names) == detail::kFieldCount<Row>,
                  "name one column for each field of the row");
  }

  std::array<std::string, detail::kFieldCount<Row>> names;
};

}  // namespace faro
