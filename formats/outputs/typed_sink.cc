#include "formats/outputs/typed_sink.h"

#include <fmt/format.h>

#include "common/errors/stated_limits.h"
#include "common/text/text.h"

namespace faro {

Error WrongRowWidth(size_t cells, const std::vector<std::string>& headings) {
  return FatalError(
      fmt::format("the job wrote a row of {} under {}: {}", Plural(cells, "cell"),
                  Plural(headings.size(), "heading"), fmt::join(headings, ", ")),
      "write a field for each heading; a named output can have others, with HeadingsOf");
}

TypedSink::TypedSink(TableStyle style)
    : style_(std::move(style)),
      rows_(MaxRecordSize(style_.memory),
            FatalError(fmt::format("a row of output is over the limit of {}, an eighth of --memory",
                                   FormatSize(MaxRecordSize(style_.memory))),
                       "raise --memory, or write CSV, whose rows may be of any length"),
            [this](const raw::Rows& rows) {
              if (!has_begun_) Settle(rows[0]);
              if (rows.width != style_.headings.size())
                throw WrongRowWidth(rows.width, style_.headings);
              PutRows(rows);
            }) {}

void TypedSink::Put(std::string_view pieces) {
  rows_.Put(pieces);
  if (has_begun_) Flush(false);
}

void TypedSink::Settle(std::span<const Cell> first_row) {
  has_begun_ = true;
  std::vector<std::string>& headings = style_.headings;
  if (headings.empty()) headings.resize(std::max(first_row.size(), style_.types.size()));
  style_.types.resize(headings.size());
  std::set<std::string_view> names;
  for (size_t i = 0; i < headings.size(); ++i) {
    if (style_.types[i].kind == CellKind::kRow && headings[i].empty()) continue;
    if (headings[i].empty()) headings[i] = std::to_string(i + 1);
    if (names.insert(headings[i]).second) continue;
    throw FatalError(
        fmt::format("the output has two columns named {}, and this format tells columns by name",
                    raw::Quote(headings[i])),
        "select one of them by its number, name a computed one with NAME=, or write CSV");
  }
  TableStyle settled = style_;
  for (size_t i = 0; i < std::min(first_row.size(), headings.size()); ++i) {
    if (settled.types[i].kind == CellKind::kUnknown) settled.types[i].kind = first_row[i].kind;
  }
  Begin(settled);
}

// A job may leave its last row unended.
void TypedSink::Finish() {
  rows_.Finish();
  if (!has_begun_) Settle({});
  Flush(true);
}

void ArraySink::Begin(const TableStyle& style) {
  std::vector<CellType> types;
  arrays_.reserve(style.types.size());
  for (size_t i = 0; i < style.types.size(); ++i) {
    const ArrayBuilder& array = arrays_.emplace_back(style.types[i], layout_, style.headings[i]);
    types.emplace_back(array.Type()).name = style.headings[i];
  }
  BeginArrays(types);
}

void ArraySink::PutRows(const raw::Rows& rows) {
  size_t bytes = 0;
  for (size_t column = 0; column < rows.width; ++column)
    bytes += arrays_[column].AddAll(rows.cells + column, rows.width, rows.count);
  held_ += bytes + sizeof(uint32_t) * rows.count * rows.width;
  // Each array of a batch costs some time, so a wide table has larger ones.
  if (held_ >= std::clamp<size_t>(rows.width * kKiB, 256 * kKiB, Style().memory / 32 + 256 * kKiB))
    EndBatch();
}

void ArraySink::Flush(bool is_last) {
  if (!is_last) return;
  if (held_ != 0) EndBatch();
  EndArrays();
}

void ArraySink::EndBatch() {
  batches::Buffers buffers;
  for (ArrayBuilder& array : arrays_) array.AddBuffersTo(buffers);
  PutArrays(arrays_[0].Length(), buffers);
  std::ranges::for_each(arrays_, &ArrayBuilder::Clear);
  held_ = 0;
}

}  // namespace faro
