#include "query/rows/table_mapper.h"

#include <faro/raw/collectors.h>

#include "query/aggregates/hash_aggregator.h"
#include "query/rows/map_input.h"

namespace faro::query {
namespace {

constexpr size_t kLongestCut = 256;

const RowPlan& RowsOfInput(const Stage& stage, raw::Host host) {
  return stage.join && host.CurrentTable() != 0 ? stage.join->joined : stage.rows;
}

// It reads keys a batch after they were written, when that no longer waits for the stores.
class Partitioning final : public raw::RecordSink {
 public:
  Partitioning(const RecordMaker& maker, raw::RecordSink& out) : maker_(maker), out_(out) {}

  void Put(raw::Records records, const uint16_t* /*partitions*/) override {
    for (size_t i = 0; i < records.size(); ++i)
      partitions_[i] = maker_.PartitionOf(GroupOf()(records[i]));
    out_.Put(records, partitions_.data());
  }

 private:
  const RecordMaker& maker_;
  raw::RecordSink& out_;
  std::array<uint16_t, raw::kBatchRecords> partitions_{};
};

void MapSome(RecordMaker& maker, const raw::Rows& rows, RowNumbers some, raw::Host host,
             raw::Batcher& batcher) {
  for (const uint16_t row : some) {
    // A record that is too large is refused by its line.
    host.MapEach({&rows.texts[row], 1},
                 [&](size_t /*index*/) { batcher.Add(maker.Make(row, batcher), 0); });
  }
  batcher.Flush();
}

// `collect` returns how many of a batch's sound rows it took. The rest are left to be sorted.
void MapRows(const Step& step, RecordMaker& maker, raw::Host host, OperatorMeter& meter,
             raw::RecordSink& out, auto collect) {
  Partitioning partitioning(maker, out);
  raw::Batcher batcher(partitioning);
  const uint64_t wanted = FirstRowsWanted(step);
  uint64_t count = 0;
  const auto map = [&](const raw::Rows& rows) {
    const RowNumbers sound = maker.Read(rows);
    count += sound.size();
    MapSome(maker, rows, sound.subspan(collect(sound)), host, batcher);
  };
  ForEachBatch(step, host, meter, map, [&] { return wanted != 0 && count >= wanted; });
}

void MapTopRows(const Step& step, RecordMaker& maker, raw::Host host, OperatorMeter& meter,
                raw::RecordSink& out) {
  raw::TopTable table(host, out, step.stages[0].rows.top,
                      [&](std::string_view group) { return maker.GroupKey(group); });
  raw::Batcher room(out);
  MapRows(step, maker, host, meter, out, [&](RowNumbers rows) {
    const auto order_of = [&, keys = maker.SortKeys()](size_t i) { return keys[rows[i]]; };
    const auto make = [&](size_t i, std::optional<uint16_t> partition) {
      const raw::Record record = maker.Make(rows[i], room);
      return std::pair(record, partition ? *partition : maker.PartitionOf(GroupOf()(record)));
    };
    return table.Collect(maker.GroupsOf(rows), order_of, make, maker.CodesOf(rows));
  });
  table.Finish();
}

}  // namespace

raw::Collector CollectorFor(const RowPlan& plan) {
  if (plan.top != 0) return raw::Collector::kTop;
  const bool keeps_all = std::ranges::any_of(plan.measures,
                                             [](const Measure& measure) {
                                               return !AccumulatorNamed(measure.accumulator).folds;
                                             }) ||
                         !plan.session_gap.empty();
  return plan.aggregates.empty() || keeps_all ? raw::Collector::kSort : raw::Collector::kFold;
}

std::vector<uint32_t> SampledCells(const Step& step) {
  if (!step.in_maps.empty()) return {};
  std::vector<uint32_t> cells;
  for (const KeyColumn& key : step.stages[0].rows.by) cells.push_back(key.column.cell);
  return cells;
}

KeySample SampleKeys(const Step& step, raw::Host host) {
  const size_t width = step.cut_width;
  const size_t group_width = step.stages[0].rows.by.size();
  if (host.Reducers() == 1 || width == 0) return {.has_few_groups = group_width == 0};
  raw::Sampler sampler;
  RowBatch batch(host);
  OperatorMeter unreported(step);
  ForEachBatch(step, host, unreported, [&](const raw::Rows& rows) {
    batch.Begin(rows);
    const std::vector<KeyColumn>& by = RowsOfInput(step.stages[0], host).by;
    const Pieces keys =
        batch.Keys(std::vector(by.begin(), by.begin() + static_cast<ptrdiff_t>(width)));
    for (const uint16_t row : batch.SoundRows()) {
      const raw::Record record{keys[row].data(),
                               static_cast<uint32_t>(std::min(keys[row].size(), kLongestCut)), 0};
      sampler.Put({&record, 1}, nullptr);
    }
  });
  std::ranges::sort(sampler.Sample(), {}, &raw::Record::KeyBytes);
  KeySample sample;
  for (const raw::Record& cut : raw::ChooseCuts(sampler.Sample(), host.Reducers()))
    sample.cuts.emplace_back(cut.KeyBytes());
  const size_t repeats = std::ranges::unique(sampler.Sample(), {}, &raw::Record::KeyBytes).size();
  sample.has_few_groups = width == group_width && 4 * repeats > 3 * sampler.Sample().size();
  return sample;
}

void MapTable(const Step& step, const std::vector<std::string>& cuts, raw::Host host,
              OperatorMeter& meter, raw::RecordSink& out) {
  const Stage& stage = step.stages[0];
  const RowPlan& plan = stage.rows;
  RecordMaker maker(plan, cuts, host);
  if (stage.join) {
    RecordMaker of_joined(stage.join->joined, cuts, host);
    Partitioning partitioning(maker, out);
    raw::Batcher batcher(partitioning);
    ForEachBatch(step, host, meter, [&](const raw::Rows& rows) {
      RecordMaker& side = host.CurrentTable() == 0 ? maker : of_joined;
      MapSome(side, rows, side.Read(rows), host, batcher);
    });
    return;
  }
  switch (CollectorFor(plan)) {
    case raw::Collector::kSort:
      MapRows(step, maker, host, meter, out, [](RowNumbers /*rows*/) { return size_t{0}; });
      break;
    case raw::Collector::kTop:
      MapTopRows(step, maker, host, meter, out);
      break;
    case raw::Collector::kFold:
      HashAggregator folder(plan, maker, host, out);
      MapRows(step, maker, host, meter, out, [&](RowNumbers rows) { return folder.Fold(rows); });
      folder.Finish();
      break;
  }
}

}  // namespace faro::query
