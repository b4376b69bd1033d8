// The job behind `faro group`. Its part files, concatenated, are the table's rows in total order.
#include <faro/raw.h>

#include "formats/values/key_reader.h"
#include "query/aggregates/aggregator.h"
#include "query/functions/applier.h"
#include "query/plan/operator_words.h"
#include "query/plan/planner.h"
#include "query/rows/map_input.h"
#include "query/rows/table_mapper.h"
#include "query/stage_runner.h"

namespace faro::query {
namespace {

using raw::Facet;
using raw::Host;
using raw::Record;
using raw::RecordSink;
using raw::RecordStream;
using raw::Text;

// One step of the query. Which operators that is, its planning task decides.
class QueryProgram final : public raw::Program {
 public:
  QueryProgram(std::string query, StepPlan plan)
      : query_(std::move(query)), plan_(std::move(plan)) {}

  raw::StepTraits Traits() const override {
    const auto keeps_values = [](const Measure& measure) {
      return AccumulatorNamed(measure.accumulator).keeps_all_values;
    };
    const bool is_planned = !plan_.steps.empty();
    const bool summarises = is_planned && !Rows().aggregates.empty() &&
                            Rows().session_gap.empty() &&
                            std::ranges::none_of(Rows().measures, keeps_values);
    return {.has_combiner = summarises || (is_planned && Rows().top != 0),
            .partitioned_by = raw::PartitionedBy::kRange,
            .combines_groups = true};
  }

  void Plan(Host host) override {
    proto::Query query;
    if (!query.ParseFromString(query_)) throw BadSetting("the query is damaged");
    if (query.result() == proto::Query::SCHEMA) return host.SetPlan(DescribeResult(query, host));
    plan_ = PlanStep(query, host);
    const Step& step = plan_.steps[0];
    host.DescribeOperators(OperatorsOf(step, host.Step() == 0));
    CutToFirstRows(step, host);
    raw::InputOptions input{
        .collector = step.shuffles ? CollectorFor(Rows()) : raw::Collector::kSort,
        .skips_shuffle = !step.shuffles,
        .has_one_group = step.cut_width == 0,
        .takes_any_reducers = plan_.has_seamless_output,
        .sampled_cells = SampledCells(step)};
    host.SetInput(input);
    if (step.shuffles) {
      KeySample sample = SampleKeys(step, host);
      plan_.cuts = std::move(sample.cuts);
      input.has_few_groups = sample.has_few_groups;
      host.SetInput(input);
    }
    if (const auto& apply = plan_.steps.back().stages.back().apply;
        apply && host.Step() == plan_.bound_in_step)
      CheckFunction(*apply, host);
    host.SetPlan(raw::Encode(plan_));
  }

  void Map(Host host, RecordSink& out) override {
    const Step& step = plan_.steps[0];
    OperatorMeter meter(step);
    step.shuffles ? MapTable(step, plan_.cuts, host, meter, out)
                  : RunWithoutShuffle(step, host, meter);
    meter.Report(host);
  }

  // With --top, aggregates are of the rows that it keeps, which only the reducer knows.
  void Combine(Host host, RecordStream& in, RecordSink& ordered, RecordSink& /*strays*/) override {
    if (Rows().top != 0) {
      KeepTop(host, in, ordered);
    } else {
      Summarise(host, in, ordered);
    }
  }

  void Reduce(Host host, RecordStream& in) override {
    OperatorMeter meter(plan_.steps[0]);
    ReduceRecords(plan_.steps[0], host, meter, in);
    meter.Report(host);
  }

  void Describe(const Record& record, raw::FacetSink out) override {
    const char* at = record.data;
    for (const auto* columns : {&Rows().by, &Rows().sort}) {
      for (const auto& [column, descending, bucket, ignores_kinds] : *columns) {
        if (plan_.steps[0].stages[0].join && at + 1 == record.data + record.key_size)
          return;  // A joined row has fewer.
        const std::string text = DescribeSortKey(at, column.type, descending);
        out.Put({Facet::Kind::kKeyField, Text::Of(text)});
        out.Put({Facet::Kind::kSortField, Text::Of(text), static_cast<uint32_t>(at - record.data),
                 descending, columns == &Rows().by, Text::Of(column.name)});
      }
    }
  }

  raw::Answer Compare(raw::Relation /*relation*/, const Record& a, const Record& b) override {
    return {raw::Answer::Form::kNumber, GroupOf()(a) == GroupOf()(b) ? 0 : 1};
  }

 private:
  const RowPlan& Rows() const { return plan_.steps[0].stages[0].rows; }

  void KeepTop(Host host, RecordStream& in, RecordSink& out) const {
    raw::Batcher kept(out);
    raw::ForEachGroup(host, in, GroupOf(), [&](auto& group) {
      for (uint64_t left = Rows().top; group.Open(); group.Advance()) {
        Record record = group.CurrentRecord();
        char* const copy = kept.Room(record.Size());
        raw::CopyPadded(copy, std::exchange(record.data, copy), record.Size());
        kept.Add(record, 0);
        if (--left == 0) break;
      }
    });
    kept.Flush();
  }

  // A group's summary takes the key of its first row, and so that row's place in the order.
  void Summarise(Host host, RecordStream& in, RecordSink& out) const {
    Aggregator aggregator(Rows(), host);
    ByteBuilder summary;
    raw::ForEachGroup(host, in, GroupOf(), [&](auto& group) {
      const Record& first = group.CurrentRecord();
      const uint32_t key_size = first.key_size;
      summary.Clear();
      summary.Add({first.data, PayloadOf(first)});
      for (; group.Open(); group.Advance()) aggregator.Merge(PayloadOf(group.CurrentRecord()));
      aggregator.MoveSummaryTo(summary);
      const Record record{summary.View().data(), key_size,
                          static_cast<uint32_t>(summary.Size()) - key_size};
      out.Put({&record, 1}, nullptr);
    });
  }

  std::string query_;
  StepPlan plan_;
};

// A task runs one step, and the plan says how many follow.
raw::Steps MakeSteps(const Settings& settings) {
  const Host host = raw::HostOf(settings);
  raw::Steps steps;
  steps.programs.resize(host.Step());
  steps.programs.push_back(std::make_unique<QueryProgram>(settings.Require("query"),
                                                          raw::Decode<StepPlan>(host.Plan())));
  return steps;
}

}  // namespace
}  // namespace faro::query

FARO_JOB("group") { return faro::query::MakeSteps(settings); }
