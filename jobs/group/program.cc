// The job behind `faro group`. Its part files, concatenated, are the table's rows in total order.
#include <faro/raw.h>

#include "formats/values/key_reader.h"
#include "jobs/group/aggregator.h"
#include "jobs/group/join.h"
#include "jobs/group/python/applier.h"
#include "jobs/group/query_builder.h"
#include "jobs/group/rows.h"
#include "jobs/group/steps.h"
#include "jobs/group/table_mapper.h"

namespace faro::group {
namespace {

using raw::Facet;
using raw::Host;
using raw::Record;
using raw::RecordSink;
using raw::RecordStream;
using raw::Text;

// Whether rows in the given order have each of the query's groups in one part, and in its order.
bool IsInOrder(const Query& query, const ResultOrder& given) {
  std::vector<KeyColumn> keys = query.by;
  keys.insert(keys.end(), query.sort.begin(), query.sort.end());
  const auto is_same = [](const KeyColumn& a, const KeyColumn& b) {
    // Marks are part of a text's key.
    const bool has_same_marks = !IsReadAsText(a.column.type) ||
                                (!a.column.cell_type.marked && !b.column.cell_type.marked) ||
                                a.column.cell_type == b.column.cell_type;
    return a.column.name == b.column.name && a.column.type == b.column.type &&
           a.descending == b.descending &&
           (a.bucket == b.bucket || a.bucket == raw::TimeUnit::kNone) && has_same_marks;
  };
  return given.cut_width <= query.by.size() &&
         std::ranges::mismatch(keys, given.keys, is_same).in1 == keys.end();
}

class GroupProgram final : public raw::Program {
 public:
  GroupProgram(Options options, StepPlan plan)
      : options_(std::move(options)), plan_(std::move(plan)) {}

  raw::StepTraits Traits() const override {
    const auto keeps_values = [](const FunctionCall& call) {
      return call.function->parts[0] >= Part::Kind::kCollect;
    };
    const bool summarises = !options_.aggregates.empty() && !options_.session &&
                            std::ranges::none_of(options_.aggregates, keeps_values);
    const bool is_one_group =
        options_.by.empty() && (options_.sort.empty() || options_.LooksAtGroups());
    return {.reducers = is_one_group ? 1 : raw::StepTraits::kReducersFromInputSize,
            .has_combiner = options_.top != 0 || summarises,
            .partitioned_by = raw::PartitionedBy::kRange,
            .combines_groups = true};
  }

  void Plan(Host host) override {
    plan_ = BuildPlan(options_, host);
    const ResultOrder given = raw::Decode<StepPlan>(host.EarlierPlan()).order;
    const bool only_filters = query_.by.empty() && !options_.LooksAtGroups() &&
                              (!options_.is_first || !options_.where.empty() || options_.apply);
    plan_.shuffles = plan_.join || (!only_filters && !IsInOrder(query_, given));
    if (plan_.shuffles) {
      host.SetInput({.collector = CollectorFor(query_)});
      const size_t width = std::min(query_.by.size(), options_.cut_width);
      plan_.cuts = SampleCuts(plan_, width, host);
      plan_.order.cut_width = host.Reducers() == 1 ? 0 : static_cast<uint32_t>(width);
    } else {
      const bool keeps_parts =
          given.cut_width != ResultOrder::kAnywhere && (!only_filters || !options_.is_last);
      host.SetInput({.uncut_size = keeps_parts ? UINT64_MAX : 0,
                     .separate_files = keeps_parts,
                     .skips_shuffle = true});
      plan_.order.cut_width = given.cut_width;
      if (only_filters && options_.WritesWholeRows()) plan_.order.keys = given.keys;
    }
    if (options_.apply) {
      plan_.order = {};
      CheckFunction(*options_.apply, host);
    }
    host.SetPlan(raw::Encode(plan_));
  }

  void Map(Host host, RecordSink& out) override {
    if (plan_.shuffles) {
      MapTable(plan_, host, out);
    } else {
      Reduce(host, *StreamTable(query_, host));
    }
  }

  // With --top, aggregates are of the rows that it keeps, which only the reducer knows.
  void Combine(Host host, RecordStream& in, RecordSink& ordered, RecordSink& /*strays*/) override {
    if (query_.top != 0) {
      KeepTop(host, in, ordered);
    } else {
      Summarise(host, in, ordered);
    }
  }

  void Reduce(Host host, RecordStream& in) override {
    raw::Writer out(host);
    if (plan_.join) {
      Joiner joiner(query_, *plan_.join, host, out);
      ForEachGroup(host, in, [&](auto& group) {
        for (joiner.BeginGroup(); group.Open(); group.Advance()) joiner.Add(group.CurrentRecord());
      });
      joiner.Finish();
    } else if (options_.apply) {
      Applier applier(*options_.apply, query_.passing.value_or(Passing()), host, out);
      ForEachGroup(host, in, [&](auto& group) {
        ForEachInTop(group,
                     [&](const Record& record, uint64_t /*number*/) { applier.Add(record); });
        applier.EndGroup();
      });
      applier.Finish();
    } else if (query_.aggregates.empty()) {
      RowWriter rows(query_, host, out);
      ForEachGroup(host, in, [&](auto& group) {
        ForEachInTop(group,
                     [&](const Record& record, uint64_t number) { rows.Add(record, number); });
        rows.EndGroup();
      });
    } else {
      WriteAggregates(host, in, out);
    }
    out.Flush();
  }

  void Describe(const Record& record, raw::FacetSink out) override {
    const char* at = record.data;
    for (const auto* columns : {&query_.by, &query_.sort}) {
      for (const auto& [column, descending, bucket] : *columns) {
        if (plan_.join && at + 1 == record.data + record.key_size)
          return;  // A joined row has fewer.
        const std::string text = DescribeSortKey(at, column.type, descending);
        out.Put({Facet::Kind::kKeyField, Text::Of(text)});
        out.Put({Facet::Kind::kSortField, Text::Of(text), static_cast<uint32_t>(at - record.data),
                 descending, columns == &query_.by, Text::Of(column.name)});
      }
    }
  }

  raw::Answer Compare(raw::Relation /*relation*/, const Record& a, const Record& b) override {
    return {raw::Answer::Form::kNumber, GroupOf()(a) == GroupOf()(b) ? 0 : 1};
  }

 private:
  void ForEachGroup(Host host, RecordStream& in, auto visit) const {
    if (plan_.shuffles) {
      raw::ReduceGroups(host, in, GroupOf(), visit);
    } else {
      raw::ForEachGroup(host, in, GroupOf(), visit);
    }
  }

  void WriteAggregates(Host host, RecordStream& in, raw::Writer& out) const {
    Aggregator aggregator(query_, host);
    SessionCounter sessions(query_.session_gap);
    // The one group may have no rows.
    bool lacks_row = query_.by.empty() && host.TaskNumber() == 0 && !query_.clock;
    ForEachGroup(host, in, [&](auto& group) {
      uint64_t session = 0;
      sessions.BeginGroup();
      ForEachInTop(group, [&](const Record& record, uint64_t /*number*/) {
        const char* summary = PayloadOf(record);
        if (query_.clock) {
          Operand time;
          summary = GetOperand(summary, time);
          const uint64_t ended = std::exchange(session, sessions.Next(time));
          if (session != ended && !aggregator.Empty()) aggregator.MoveRowTo(out, ended);
        }
        aggregator.Merge(summary);
      });
      aggregator.MoveRowTo(out, session);
      lacks_row = false;
    });
    if (lacks_row) aggregator.MoveRowTo(out);
  }

  // `visit` also gets the record's number in its group, from 1.
  void ForEachInTop(auto& group, auto visit) const {
    for (uint64_t number = 1; group.Open(); group.Advance(), ++number) {
      visit(group.CurrentRecord(), number);
      if (number == query_.top) return;
    }
  }

  void KeepTop(Host host, RecordStream& in, RecordSink& out) const {
    raw::Batcher kept(out);
    raw::ForEachGroup(host, in, GroupOf(), [&](auto& group) {
      ForEachInTop(group, [&](Record record, uint64_t /*number*/) {
        char* const copy = kept.Room(record.Size());
        raw::CopyPadded(copy, std::exchange(record.data, copy), record.Size());
        kept.Add(record, 0);
      });
    });
    kept.Flush();
  }

  // A group's summary takes the key of its first row, and so that row's place in the order.
  void Summarise(Host host, RecordStream& in, RecordSink& out) const {
    Aggregator aggregator(query_, host);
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

  Options options_;
  StepPlan plan_;
  const Query& query_ = plan_.query;
};

raw::Steps MakeSteps(const Settings& settings) {
  // It is that of the step which the task is of, and no other runs.
  const auto plan = raw::Decode<StepPlan>(raw::HostOf(settings).Plan());
  raw::Steps steps;
  for (Options& options : PlanSteps(settings))
    steps.programs.push_back(std::make_unique<GroupProgram>(std::move(options), plan));
  return steps;
}

}  // namespace
}  // namespace faro::group

FARO_JOB("group") { return faro::group::MakeSteps(settings); }
