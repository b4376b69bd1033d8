// The `out` that mappers, combiners and reducers are given.
#pragma once

#include <faro/raw/writer.h>
#include <faro/settings.h>

#include <map>

namespace faro {
namespace detail {
struct OutputAccess;

// The text of fields, for anything with a Writer's Add, AddNumber and NextCell.
template <class Out, class T>
void PutPiece(Out& out, const T& piece);

template <class T>
constexpr CellKind KindOf() {
  if constexpr (Optional<T>) {
    return KindOf<typename T::value_type>();
  } else if constexpr (Composite<T>) {
    return CellKind::kUnknown;  // Its fields have their own.
  } else if constexpr (std::same_as<T, bool>) {
    return CellKind::kBool;
  } else if constexpr (Moment<T>) {
    return std::same_as<T, Time> ? CellKind::kZonedTime : CellKind::kDate;
  } else if constexpr (Scalar<T> && !std::same_as<T, char>) {
    return Real<T> ? CellKind::kReal : CellKind::kInteger;
  } else {
    return CellKind::kText;
  }
}

// A missing number has its kind too, so that the first row shows every column's type.
template <class T>
void PutWithKind(Writer& out, const T& field) {
  if (out.WritesTypes() && KindOf<T>() != CellKind::kUnknown && !out.InCell()) [[unlikely]] {
    bool is_missing_text = false;
    if constexpr (Optional<T>) is_missing_text = !field && KindOf<T>() == CellKind::kText;
    if (!is_missing_text) out.SetKind(KindOf<T>());
  }
  PutPiece(out, field);
}

template <bool kWithCommas, class Out, class T>
void PutField(Out& out, const T& field, bool& first) {
  if constexpr (Composite<T>) {
    ForEachField(field, [&](const auto& part, auto) { PutField<kWithCommas>(out, part, first); });
  } else {
    if (!std::exchange(first, false)) kWithCommas ? out.Add(",") : out.NextCell();
    if constexpr (std::same_as<Out, Writer> && !kWithCommas) {
      PutWithKind(out, field);
    } else {
      PutPiece(out, field);
    }
  }
}

template <class Out, class T>
void PutPiece(Out& out, const T& piece) {
  [[maybe_unused]] bool first = true;
  if constexpr (std::same_as<T, char>) {
    out.Add({&piece, 1});
  } else if constexpr (std::same_as<T, bool>) {
    out.Add(piece ? "true" : "false");
  } else if constexpr (std::is_enum_v<T>) {
    out.AddNumber(+static_cast<std::underlying_type_t<T>>(piece));
  } else if constexpr (Scalar<T>) {
    out.AddNumber(piece);
  } else if constexpr (std::convertible_to<const T&, std::string_view>) {
    out.Add(piece);
  } else if constexpr (Optional<T>) {
    if (piece) PutPiece(out, *piece);
  } else if constexpr (Vector<T>) {
    for (const auto& element : piece) PutField<true>(out, element, first);
  } else if constexpr (OrderedMap<T>) {
    for (const auto& [key, value] : piece) {
      PutField<true>(out, key, first);
      out.Add("=");
      PutField<true>(out, value, first = true);
    }
  } else if constexpr (Composite<T>) {
    PutField<false>(out, piece, first);
  } else {
    static_assert(Composite<T>,
                  "Write and Append take numbers, strings, and structs, tuples, vectors or "
                  "optionals of those; for a faro::Line, pass line.Text()");
  }
}

template <class... Fields>
void WriteRow(Writer& out, const Fields&... fields) {
  [[maybe_unused]] bool first = true;
  (PutField<false>(out, fields, first), ...);
  out.EndRow();
}

struct NameText {
  void Add(std::string_view piece) { text += piece; }
  void AddNumber(auto number) { text += Describe(number); }
  void NextCell() { text += '\t'; }

  std::string text;
};

}  // namespace detail

// What Output::To gives.
class NamedOutput {
 public:
  // As Output::Write.
  template <class... Fields>
  void Write(const Fields&... fields) const {
    writer_.Select(names_);
    detail::WriteRow(writer_, fields...);
  }

 private:
  friend class Output;

  NamedOutput(raw::Writer& writer, std::string names) : writer_(writer), names_(std::move(names)) {}

  raw::Writer& writer_;
  std::string names_;
};

// A reducer's `out` is an Output. That of a mapper or a combiner also has Emit(key, value).
class Output {
 public:
  explicit Output(raw::Host host) : host_(host), writer_(host) {}
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  // Writes the fields as a row: a line with tabs between them, unless the output is a table. A
  // struct or a tuple is written as its fields, a vector with commas, a map as a=1,b=2, and Nothing
  // not at all. For the last step's reducers, and for map-only jobs.
  template <class... Fields>
  void Write(const Fields&... fields) {
    detail::WriteRow(writer_, fields...);
  }

  // Writes part of a row, with nothing between the pieces, so that a row can be longer than memory.
  // The char '\t' starts a table's next cell. Write ends the row.
  template <class... Pieces>
  void Append(const Pieces&... pieces) {
    (AppendOne(pieces), ...);
  }

  // An output in a folder of its own, for any mapper or reducer: To("errors") is `errors/`, and
  // To("day", day, "hour", hour) is `day=2024-03-01/hour=7/`. A name or a value may be any text.
  template <class... Names>
  [[nodiscard]] NamedOutput To(const Names&... names) {
    static_assert(sizeof...(Names) == 1 || (sizeof...(Names) % 2 == 0 && sizeof...(Names) != 0),
                  "To takes one name, or a column's name and its value for each folder");
    std::string encoded;
    const auto add = [&](const auto& name) {
      detail::NameText text;
      detail::PutPiece(text, name);
      detail::PutMessage(encoded, text.text);
    };
    (add(names), ...);
    if (!named_writer_) named_writer_.emplace(host_);
    return {*named_writer_, std::move(encoded)};
  }

  // Adds to a counter. Only the attempt that commits is counted.
  void Count(std::string_view counter, int64_t amount = 1) {
    auto found = counters_.find(counter);
    if (found == counters_.end()) {
      host_.Count(counter, 0);  // The engine enforces the limit on counters.
      found = counters_.emplace(counter, 0).first;
    }
    found->second += amount;
    host_.Beat();
  }

  // Gives a small value, such as a centroid, to every task of the next step, which finds it in
  // settings.Previous(). Only the attempt that commits counts.
  template <class T>
  void Share(const T& value) const {
    static_assert(detail::Storable<T> && !detail::Contains<detail::IsView, T>(),
                  "a shared value is made of what a job's values are, but for std::string_view");
    raw::ByteBuilder bytes;
    bytes.AddPlain(value);
    const detail::HostApi& api = ApiOf(host_);
    detail::Check(api.share(api.self, detail::MarkOfType<T>(), raw::Text::Of(bytes.View())));
  }

  // Adds a warning to the job's summary. Equal messages are shown once, with their number and, from
  // a mapper, the first line that drew one.
  void Warn(std::string_view message) const { host_.Warn("job", message, {}); }

  // Tells Faro that a long computation on one record is still getting somewhere.
  void KeepAlive() const { host_.Beat(); }

  faro::Settings Settings() const { return faro::Settings(host_); }

  // The file that the mapper's line came from: its absolute path, and the last part of that.
  std::string_view InputPath() const { return input_path_; }
  std::string_view InputName() const { return input_path_.substr(input_path_.rfind('/') + 1); }

  // The task's number among the maps or the reduces. That of a reduce is its partition.
  int TaskNumber() const { return host_.TaskNumber(); }

 private:
  friend struct detail::OutputAccess;

  template <class T>
  void AppendOne(const T& piece) {
    if constexpr (std::same_as<T, char>) {
      if (piece == '\t') {
        if (writer_.WritesTypes() && !writer_.InCell()) writer_.SetKind(raw::CellKind::kText);
        return writer_.NextCell();
      }
    }
    detail::PutPiece(writer_, piece);
  }

  raw::Host host_;
  raw::Writer writer_;
  std::optional<raw::Writer> named_writer_;
  std::map<std::string, int64_t, std::less<>> counters_;
  std::string_view input_path_;
};

// What the task's loop does to an Output, and user code does not.
struct detail::OutputAccess {
  static void SetInput(Output& out, std::string_view path) { out.input_path_ = path; }
  static void Flush(Output& out) {
    out.writer_.Flush();
    if (out.named_writer_) out.named_writer_->Flush();
  }

  static void Finish(Output& out) {
    Flush(out);
    for (const auto& [name, amount] : out.counters_) out.host_.Count(name, amount);
  }
};

}  // namespace faro
