#include "query/aggregates/aggregator.h"

namespace faro::query {

Aggregator::Aggregator(const RowPlan& plan, raw::Host host)
    : plan_(plan), accumulators_(MakeAccumulators(plan, host)), start_(plan) {
  for (const Computed& aggregate : plan.aggregates)
    functions_.push_back(FindFunction(aggregate.function));
}

void Aggregator::Merge(const char* summary) {
  std::tuple<std::string_view, uint64_t> head;
  summary = raw::GetPlain(summary, head);
  if (Empty()) first_start_.Add(std::get<0>(head));
  for (const auto& accumulator : accumulators_) summary = accumulator->Merge(summary);
  rows_ += std::get<1>(head);
}

void Aggregator::MergeRows(const RecordMaker& maker, RowNumbers rows) {
  if (Empty()) first_start_.Add(start_.Encode(maker.Batch().RowAt(rows[0])));
  for (size_t i = 0; const auto& reader : maker.Accumulators()) {
    for (const size_t row : reader->Deciding(rows)) {
      state_.Clear();
      reader->SaveRow(row, state_);
      accumulators_[i]->Merge(state_.View().data());
    }
    ++i;
  }
  rows_ += rows.size();
}

void Aggregator::MoveSummaryTo(ByteBuilder& value) {
  value.AddPlain(std::tuple(first_start_.View(), rows_));
  for (const auto& accumulator : accumulators_) accumulator->SaveMerged(value);
  Clear();
}

void Aggregator::MoveRowTo(raw::Writer& out, uint64_t session) {
  for (size_t i = evaluations_.size(); i < functions_.size(); ++i)
    evaluations_.push_back({plan_.aggregates[i], accumulators_, out});
  start_.Write(first_start_.View(), out);
  if (!plan_.session_gap.empty()) start_.NextCell(out);
  if (session != 0) out.AddNumber(session);
  for (size_t i = 0; i < functions_.size(); ++i) {
    start_.NextCell(out);
    evaluations_[i].rows = rows_;
    functions_[i]->write(evaluations_[i]);
  }
  out.EndRow();
  Clear();
}

void Aggregator::Clear() {
  rows_ = 0;
  first_start_.Clear();
  for (const auto& accumulator : accumulators_) accumulator->Clear();
}

void AggregateWriter::Add(const raw::Record& record, uint64_t /*number*/) {
  const char* summary = PayloadOf(record);
  if (plan_.clock) {
    Operand time;
    summary = GetOperand(summary, time);
    const uint64_t ended = std::exchange(session_, sessions_.Next(time));
    if (session_ != ended && !aggregator_.Empty()) aggregator_.MoveRowTo(out_, ended);
  }
  aggregator_.Merge(summary);
}

void AggregateWriter::EndGroup() {
  aggregator_.MoveRowTo(out_, std::exchange(session_, 0));
  sessions_.BeginGroup();
  lacks_row_ = false;
}

void AggregateWriter::Finish() {
  if (lacks_row_) aggregator_.MoveRowTo(out_);
}

}  // namespace faro::query
