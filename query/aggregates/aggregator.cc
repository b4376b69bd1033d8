#include "query/aggregates/aggregator.h"

namespace faro::query {

namespace {

constexpr size_t kMostHeld = size_t{256} << 10;

}  // namespace

Aggregator::Aggregator(const RowPlan& plan, raw::Host host)
    : plan_(plan), states_(plan.parts.size()), start_(plan) {
  const auto bags = static_cast<size_t>(std::ranges::count_if(plan.parts, &Part::FillsBag));
  const auto spools =
      static_cast<size_t>(std::ranges::count(plan.parts, Part::Kind::kCollect, &Part::kind));
  for (size_t i = 0; i < states_.size(); ++i) {
    if (plan.parts[i].kind == Part::Kind::kCollect)
      states_[i].collected = std::make_unique<raw::Spool>(
          host.ScratchFolder(), std::min<size_t>(kMostHeld, host.MaxRecordSize() / spools));
    if (plan.parts[i].FillsBag())
      states_[i].values = std::make_unique<ValueBag>(host, host.MaxRecordSize() / bags);
  }
  for (const Computed& aggregate : plan.aggregates)
    functions_.push_back(FindFunction(aggregate.function));
}

void Aggregator::Merge(const char* summary) {
  std::tuple<std::string_view, uint64_t> head;
  summary = raw::GetPlain(summary, head);
  if (Empty()) first_start_.Add(std::get<0>(head));
  for (size_t i = 0; i < states_.size(); ++i)
    summary = MergeOne(plan_.parts[i], states_[i], summary);
  rows_ += std::get<1>(head);
}

const char* Aggregator::MergeOne(const Part& part, Gathered& state, const char* summary) const {
  using enum Part::Kind;
  if (part.FillsBag()) {
    std::string_view entries;
    summary = raw::GetPlain(summary, entries);
    state.values->AddAll(entries);
    return summary;
  }
  if (part.Sums()) {
    Operand sum;
    uint64_t summed = 0;
    summary = raw::GetPlain(GetOperand(summary, sum), summed);
    state.sum.Add(sum);
    state.summed += summed;
    return summary;
  }
  std::string_view key;
  summary = raw::GetPlain(summary, key);
  const Cell cell = raw::GetCell(summary);
  if (part.kind == kCollect) {
    state.collected->Add(Empty() ? "" : part.as_json ? "," : "|", cell.View());
  } else if (part.kind == kFirst ? Empty()
             : part.kind == kMin ? !key.empty() && (state.key.empty() || key < state.key)
                                 : key > state.key) {
    state.key = key;
    state.cell.Set(cell);
  }
  return summary;
}

void Aggregator::MoveSummaryTo(ByteBuilder& value) {
  value.AddPlain(std::tuple(first_start_.View(), rows_));
  for (size_t i = 0; i < states_.size(); ++i) {
    Gathered& state = states_[i];
    if (plan_.parts[i].Sums()) {
      AddSumPart(state.sum.AsOperand(), state.summed, value);
    } else {
      AddCellPart(state.key, state.cell.Get(), value);
    }
  }
  Clear();
}

void Aggregator::MoveRowTo(raw::Writer& out, uint64_t session) {
  for (size_t i = evaluations_.size(); i < functions_.size(); ++i)
    evaluations_.push_back({plan_.aggregates[i], states_, out});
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
  for (Gathered& state : states_) {
    if (state.collected) state.collected->Clear();
    if (state.values) state.values->Clear();
    state.sum.Clear();
    state.summed = 0;
    state.key.clear();
    state.cell.Clear();
  }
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
