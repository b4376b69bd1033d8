#include "jobs/group/aggregator.h"

namespace faro::group {

namespace {

constexpr size_t kMostHeld = size_t{256} << 10;

}  // namespace

Aggregator::Aggregator(const Query& query, raw::Host host)
    : query_(query), states_(query.parts.size()), start_(query) {
  const auto bags = static_cast<size_t>(std::ranges::count_if(query.parts, &Part::FillsBag));
  const auto spools =
      static_cast<size_t>(std::ranges::count(query.parts, Part::Kind::kCollect, &Part::kind));
  for (size_t i = 0; i < states_.size(); ++i) {
    if (query.parts[i].kind == Part::Kind::kCollect)
      states_[i].collected = std::make_unique<raw::Spool>(
          host.ScratchFolder(), std::min<size_t>(kMostHeld, host.MaxRecordSize() / spools));
    if (query.parts[i].FillsBag())
      states_[i].values = std::make_unique<ValueBag>(host, host.MaxRecordSize() / bags);
  }
  for (const Computed& aggregate : query.aggregates)
    functions_.push_back(FindFunction(aggregate.function));
}

void Aggregator::Merge(const char* summary) {
  std::tuple<std::string_view, uint64_t> head;
  summary = raw::GetPlain(summary, head);
  if (Empty()) first_start_.Add(std::get<0>(head));
  for (size_t i = 0; i < states_.size(); ++i)
    summary = MergeOne(query_.parts[i], states_[i], summary);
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
  std::string_view cell;
  summary = raw::GetPlain(raw::GetPlain(summary, key), cell);
  if (part.kind == kCollect) {
    state.collected->Add(Empty() ? "" : "|", cell);
  } else if (part.kind == kFirst ? Empty()
             : part.kind == kMin ? !key.empty() && (state.key.empty() || key < state.key)
                                 : key > state.key) {
    state.key = key;
    state.cell = cell;
  }
  return summary;
}

void Aggregator::MoveSummaryTo(ByteBuilder& value) {
  value.AddPlain(std::tuple(first_start_.View(), rows_));
  for (size_t i = 0; i < states_.size(); ++i) {
    Gathered& state = states_[i];
    if (query_.parts[i].Sums()) {
      AddSumPart(state.sum.AsOperand(), state.summed, value);
    } else {
      AddCellPart(state.key, state.cell, value);
    }
  }
  Clear();
}

void Aggregator::MoveRowTo(raw::Writer& out, uint64_t session) {
  for (size_t i = evaluations_.size(); i < functions_.size(); ++i)
    evaluations_.push_back({query_.aggregates[i], states_, out});
  start_.Write(first_start_.View(), out);
  if (!query_.session_gap.empty()) start_.NextCell(out);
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
    state.cell.clear();
  }
}

}  // namespace faro::group
