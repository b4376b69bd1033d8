#include "query/rows/map_input.h"

#include "query/joins/broadcast_join.h"
#include "query/rows/row_stages.h"
#include "query/rows/stage_input.h"

namespace faro::query {
namespace {

class Visiting final : public RowSink {
 public:
  explicit Visiting(const std::function<void(const raw::Rows&)>& visit) : visit_(visit) {}
  void Add(const raw::Rows& rows) override { visit_(rows); }

 private:
  const std::function<void(const raw::Rows&)>& visit_;
};

bool MayLeaveOutRows(const Stage& stage) {
  const auto is_test = [](const ChosenColumn& chosen) { return Derivation::Filters(chosen); };
  return stage.explosion || std::ranges::any_of(stage.rows.input, is_test) ||
         (stage.calculation &&
          std::ranges::any_of(stage.calculation->actions, &Calculation::Action::filters));
}

}  // namespace

size_t ForEachBatch(const Step& step, raw::Host host, OperatorMeter& meter,
                    const std::function<void(const raw::Rows&)>& visit,
                    const std::function<bool()>& is_done) {
  // Each sink feeds the one that was made before it.
  std::vector<std::unique_ptr<RowSink>> sinks;
  const auto add = [&](size_t number, std::unique_ptr<RowSink> sink) -> RowSink& {
    return *sinks.emplace_back(std::make_unique<MeteredSink>(meter, number, std::move(sink)));
  };
  RowSink* of_joined_table = &add(meter.OfStage(0), std::make_unique<Visiting>(visit));
  for (size_t i = step.in_maps.size(); i-- > 0;) {
    const Stage& stage = step.in_maps[i];
    const Stage& after = i + 1 < step.in_maps.size() ? step.in_maps[i + 1] : step.stages[0];
    RowSink& next = add(OperatorMeter::OfMapStage(i + 1),
                        std::make_unique<StageInput>(after.rows, host, *sinks.back()));
    add(OperatorMeter::OfMapStage(i), stage.join ? std::make_unique<MapJoiner>(stage, host, next)
                                                 : MakeRowStage(stage, host, next));
    if (stage.join) of_joined_table = sinks.back().get();
  }
  const auto wants_more = [&] { return !is_done || !is_done(); };
  size_t inputs = 0;
  meter.HandOver(OperatorMeter::kReading, 0, [&] {
    for (; wants_more() && host.NextInput(); ++inputs) {
      RowSink& sink = host.CurrentTable() == 0 ? *sinks.back() : *of_joined_table;
      for (raw::Rows rows{}; wants_more() && (rows = host.ReadRows()).count != 0;) sink.Add(rows);
    }
  });
  for (const auto& sink : sinks) sink->Finish();
  return inputs;
}

uint64_t FirstRowsWanted(const Step& step) {
  const RowPlan& rows = step.stages[0].rows;
  return rows.by.empty() && rows.sort.empty() && !step.stages[0].join ? rows.top : 0;
}

// Where rows may be left out, finding them could take a whole pass, which is for the maps to share.
void CutToFirstRows(const Step& step, raw::Host host) {
  constexpr uint64_t kMostCounted = 100'000;
  const uint64_t wanted = FirstRowsWanted(step);
  if (wanted == 0 || wanted > kMostCounted || MayLeaveOutRows(step.stages[0]) ||
      std::ranges::any_of(step.in_maps, MayLeaveOutRows))
    return;
  host.SetInput({.plan_reads_all = true});
  RecordMaker maker(step.stages[0].rows, {}, host);
  uint64_t count = 0;
  OperatorMeter unreported(step);
  const size_t files = ForEachBatch(
      step, host, unreported, [&](const raw::Rows& rows) { count += maker.Read(rows).size(); },
      [&] { return count >= wanted; });
  if (count < wanted) return;
  // The map stops within the last of them, as this did.
  host.SetInput({.plan_reads_all = true});
  for (size_t i = 0; i < files && host.NextInput(); ++i) host.Cut(0, UINT64_MAX);
}

}  // namespace faro::query
