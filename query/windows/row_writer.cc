#include "query/windows/row_writer.h"

namespace faro::query {

RowWriter::RowWriter(const RowPlan& plan, raw::Host host, raw::Writer& out)
    : plan_(plan),
      host_(host),
      out_(out),
      start_(plan),
      coming_(plan),
      current_(plan),
      next_(plan),
      waiting_(host.ScratchFolder()) {
  for (const Computed& added : plan.added) {
    AddedColumn& column = *columns_.emplace_back(KindOf(added).make({added, plan, host, out}));
    if (column.LooksAhead()) looking_ahead_.push_back(&column);
  }
}

void RowWriter::Add(const raw::Record& record, uint64_t number) {
  if (number == 1) {
    for (const auto& column : columns_) column->BeginGroup();
    current_.number = 0;
  }
  coming_.Read(plan_, record);
  coming_.number = number;
  if (looking_ahead_.empty()) {
    Write(coming_, nullptr);
    return;
  }
  if (plan_.top_is_only_seen && number == plan_.top) return Release(&coming_);
  const auto awaits = [this](AddedColumn* column) { return column->Awaits(coming_); };
  if (!waiting_.Empty() && std::ranges::none_of(looking_ahead_, awaits)) Release(&coming_);
  for (AddedColumn* column : looking_ahead_) column->Preview(coming_);
  entry_.Clear();
  entry_.AddPlain(record.key_size);
  entry_.Add({record.data, record.Size()});
  waiting_.PushBack(entry_.View());
}

void RowWriter::ReadWaiting(std::string_view entry, RowView& row) const {
  raw::Record record{};
  record.data = raw::GetPlain(entry.data(), record.key_size);
  record.value_size =
      static_cast<uint32_t>(entry.data() + entry.size() - record.data) - record.key_size;
  row.Read(plan_, record);
}

void RowWriter::Release(const RowView* coming) {
  for (; waiting_.Size() > 1; host_.Beat()) {
    entry_.Clear();
    entry_.Add(waiting_.Front());
    waiting_.PopFront();
    ReadWaiting(entry_.View(), current_);
    ReadWaiting(waiting_.Front(), next_);
    ++current_.number;
    Write(current_, &next_);
  }
  ReadWaiting(waiting_.Front(), current_);
  ++current_.number;
  Write(current_, coming);
  waiting_.Clear();
}

void RowWriter::Write(const RowView& row, const RowView* next) {
  start_.Write(row.start, out_);
  for (const auto& column : columns_) {
    start_.NextCell(out_);
    column->Write(row, next);
  }
  out_.EndRow();
}

}  // namespace faro::query
