// Puts the parts of a faro::Job together as a Program.
#pragma once

#include <faro/detail/collecting.h>
#include <faro/detail/emitters.h>
#include <faro/detail/export.h>
#include <faro/detail/inspection.h>
#include <faro/detail/mappers.h>
#include <faro/detail/merger.h>
#include <faro/detail/partitioners.h>
#include <faro/group.h>
#include <faro/raw/program.h>

namespace faro::detail {

// A job's parts are a tuple, and these are their places in it.
enum Part : uint8_t {
  kMappers,
  kGroupBy,
  kThenSortBy,
  kSortComparator,
  kGroupComparator,
  kPartitioner,
  kCombiner,
  kCollecting,
  kReducer,
  kPartCount,
};

using NoParts = std::tuple<std::tuple<>, Unset, Unset, Unset, Unset, Unset, Unset, Unset, Unset>;

template <class Function, Grouping kHow>
struct Combiner {
  static constexpr Grouping kGrouping = kHow;
  Function function;
};

template <class Key, size_t kGroupFields, class... Fields>
auto Declare(std::tuple<Fields...> fields) {
  return DeclaredLayout<Key, kGroupFields, Fields...>(std::move(fields));
}

template <class Key, class Parts>
auto ChooseLayout(const Parts& parts) {
  using GroupBy = std::tuple_element_t<kGroupBy, Parts>;
  using SortComparator = std::tuple_element_t<kSortComparator, Parts>;
  if constexpr (kIsSet<SortComparator>) {
    static_assert(!kIsSet<GroupBy>,
                  "SortWith replaces the order of GroupBy and SortBy: to group under a sort "
                  "comparator, use GroupWith");
    return ComparatorLayout<Key, SortComparator>(std::get<kSortComparator>(parts));
  } else if constexpr (kIsSet<std::tuple_element_t<kThenSortBy, Parts>>) {
    return Declare<Key, std::tuple_size_v<GroupBy>>(
        std::tuple_cat(std::get<kGroupBy>(parts), std::get<kThenSortBy>(parts)));
  } else if constexpr (kIsSet<GroupBy>) {
    return Declare<Key, std::tuple_size_v<GroupBy>>(std::get<kGroupBy>(parts));
  } else if constexpr (Contains<DefinesLess, Key>()) {
    const auto natural = [](const Key& a, const Key& b) { return Compare(a, b); };
    return ComparatorLayout<Key, decltype(natural)>(natural);
  } else {
    return Declare<Key, 1>(std::tuple(AsOrderField(WholeKey)));
  }
}

// What a faro::Job is told at run time.
struct StepOptions {
  int reducers = StepTraits::kReducersFromInputSize;
  OutputOptions output;
  // For a step that is repeated: whether it runs again.
  std::function<bool(const Previous&)> repeats;
  // The chain sets these.
  std::vector<std::string> patterns;  // Of the mappers of all its steps.
  bool offers_job_input = false;
};

template <class K, class V, class P, bool kIsRepeated = false>
struct TypedStep {
  static constexpr bool kRepeats = kIsRepeated;

  using Key = K;
  using Value = V;
  using Parts = P;

  auto MakeSchema() const {
    return Schema<Key, Value, decltype(ChooseLayout<Key>(parts)),
                  std::tuple_element_t<kGroupComparator, Parts>>(ChooseLayout<Key>(parts),
                                                                 std::get<kGroupComparator>(parts));
  }

  Parts parts;
  StepOptions options;
};

// `NextSchema` encodes what its reducer emits, and is Unset in the last step. `FedSchema` is that
// of the step before, if that is not this one's own.
template <class Step, class NextSchema, class FedSchema>
class TypedProgram final : public Program {
 public:
  using Key = typename Step::Key;
  using Value = typename Step::Value;
  using Parts = typename Step::Parts;

  TypedProgram(const Step& step, NextSchema next, FedSchema fed)
      : parts_(step.parts),
        options_(step.options),
        schema_(step.MakeSchema()),
        next_(std::move(next)),
        fed_(std::move(fed)) {}

  StepTraits Traits() const override {
    // A hash of the whole key would tear apart the groups that a comparator forms.
    constexpr bool kHashTearsGroups =
        !kHas<kPartitioner> && (kHas<kGroupComparator> || !JobSchema::kSortsBytes);
    constexpr bool kCanReduce = !std::is_empty_v<Key> || !std::is_empty_v<Value>;
    StepTraits traits{.key_size = schema_.KeySize(),
                      .value_size = schema_.ValueSize(),
                      .reducers = options_.reducers,
                      .sorts_bytes = JobSchema::kSortsBytes,
                      .has_combiner = kHas<kCombiner>,
                      .can_reduce = kCanReduce};
    if (!JobSchema::kSortsBytes) traits.grouped_by = GroupedBy::kSortComparator;
    if (kHas<kGroupComparator>) traits.grouped_by = GroupedBy::kGroupComparator;
    if (kHas<kPartitioner>) traits.partitioned_by = PartitionedBy::kRange;
    if (kHasPartitionFunction) traits.partitioned_by = PartitionedBy::kFunction;
    if constexpr (kHas<kCombiner>) {
      traits.combines_groups = PartType<kCombiner>::kGrouping == Grouping::kGroups;
    }
    if (options_.reducers == StepTraits::kReducersFromInputSize) {
      if (kHashTearsGroups) traits.reducers = 1;
      if (!kCanReduce) traits.reducers = 0;
    }
    return traits;
  }

  void Plan(Host host) override {
    if (!options_.output.format.empty()) host.SetOutput(options_.output);
    InputOptions input{.record_size = RecordSizeOf(std::get<kMappers>(parts_)),
                       .reads_job_input = std::tuple_size_v<PartType<kMappers>> != 0,
                       .offers_job_input = options_.offers_job_input};
    if constexpr (kHas<kCollecting>) input.collector = PartType<kCollecting>::kCollector;
    if (input.record_size == 0) input.uncut_size = UINT64_MAX;
    host.SetInput(input);
    PlanMappers(std::get<kMappers>(parts_), host);
    if constexpr (std::same_as<PartType<kPartitioner>, ByRange>) {
      if (host.Reducers() < 2) return;
      Sampler sampler;
      MapTo(host, sampler);
      host.SetPlan(GroupRanges<JobSchema>::Plan(schema_, sampler.Sample(), host));
    }
  }

  void Map(Host host, RecordSink& out) override {
    if constexpr (kHas<kCollecting>) {
      std::get<kCollecting>(parts_).Collect(schema_, host, out,
                                            [&](RecordSink& sink) { MapTo(host, sink); });
    } else {
      MapTo(host, out);
    }
  }

  void Combine(Host host, RecordStream& in, RecordSink& ordered, RecordSink& strays) override {
    if constexpr (kHas<kCombiner>) {
      using Cursor = GroupCursor<JobSchema, PartType<kCombiner>::kGrouping>;
      auto combiner = std::get<kCombiner>(parts_).function;
      Cursor cursor(schema_, in, host);
      CombineEmitter<JobSchema, Cursor> out(schema_, cursor, ordered, strays, host);
      static_assert(std::invocable<decltype(combiner)&, GroupOver<Cursor>&, decltype(out)&>,
                    "a combiner takes (auto& group, auto& out)");
      SetUp(combiner, out);
      out.SetInGroups(true);
      CallPerGroup(combiner, cursor, out, false);
      out.SetInGroups(false);
      CleanUp(combiner, out);
      out.Finish();
    }
  }

  void Reduce(Host host, RecordStream& in) override {
    if constexpr (kIsSet<NextSchema>) {
      StepEmitter<NextSchema> out(next_, host);
      ReduceTo(out, in, host);
      out.Finish();
    } else {
      Output out(host);
      ReduceTo(out, in, host);
      OutputAccess::Finish(out);
    }
  }

  void Sort(Host host, std::span<Record> records) override {
    if constexpr (!JobSchema::kSortsBytes) SortRecords(schema_, records, host);
  }

  bool Equal(const Record& a, const Record& b) override {
    if constexpr (JobSchema::kSortsBytes) {
      return false;
    } else {
      Keyed<Key> first;
      Keyed<Key> second;
      schema_.Decode(a, first);
      schema_.Decode(b, second);
      return schema_.KeyLayout().Equal(first.key, second.key);
    }
  }

  std::unique_ptr<RecordStream> Merge(const std::vector<RecordStream*>& inputs) override {
    if constexpr (JobSchema::kSortsBytes) {
      return nullptr;
    } else {
      using Order = ComparatorOrder<JobSchema>;
      return std::make_unique<Merger<Order>>(inputs, Order{&schema_});
    }
  }

  [[gnu::cold]] void Describe(const Record& record, FacetSink out) override {
    DescribeRecord(schema_, record, out);
  }

  Answer Compare(Relation relation, const Record& a, const Record& b) override {
    return CompareRecords(schema_, std::get<kGroupComparator>(parts_), relation, a, b, compared_);
  }

  [[gnu::cold]] int64_t Partition(Host host, const Record& record) override {
    if constexpr (kHasPartitionFunction) {
      Value value{};
      GetPlain(schema_.Decode(record, compared_[0]), value);
      return static_cast<int64_t>(
          AskPartitioner(std::get<kPartitioner>(parts_), compared_[0].key, value, host.Reducers()));
    } else {
      return 0;
    }
  }

 private:
  template <Part kPart>
  using PartType = std::tuple_element_t<kPart, Parts>;
  template <Part kPart>
  static constexpr bool kHas = kIsSet<PartType<kPart>>;
  static constexpr bool kHasPartitionFunction =
      kHas<kPartitioner> && !std::same_as<PartType<kPartitioner>, ByRange>;

  using JobSchema = decltype(std::declval<const Step&>().MakeSchema());

  template <class Cursor>
  using GroupOver = Group<std::remove_reference_t<decltype(ViewOf(
      std::declval<Cursor&>(), std::declval<PartType<kCollecting>&>()))>>;

  void MapTo(Host host, RecordSink& sink) {
    using Partitioner = PartitionerFor<JobSchema, PartType<kPartitioner>>;
    MapEmitter<JobSchema, Partitioner> out(
        schema_, Partitioner(schema_, std::get<kPartitioner>(parts_), host), sink, host);
    while (const auto input = host.NextInput()) {
      if (input->holds_records) {
        if constexpr (kIsSet<FedSchema>) {
          out.ForwardAll(fed_, host);
        } else {
          out.ForwardAll(schema_, host);
        }
      } else if (!RunMapper(std::get<kMappers>(parts_), input->path.View(), out, host)) {
        ExpectSomeMapper(options_.patterns, std::string(input->path.View()));
      }
    }
    out.Finish();
  }

  auto TakeReducer() {
    if constexpr (kHas<kReducer>) {
      return std::move(std::get<kReducer>(parts_));
    } else {
      return [](auto& group, auto& out) {
        for (const auto& [key, value] : group) {
          if constexpr (kIsSet<NextSchema>) {
            out.Emit(key, value);
          } else {
            out.Write(key, value);
          }
        }
      };
    }
  }

  template <class Out>
  void ReduceTo(Out& out, RecordStream& in, Host host) {
    using Cursor = GroupCursor<JobSchema, Grouping::kGroups>;
    auto reducer = TakeReducer();
    static_assert(std::invocable<decltype(reducer)&, GroupOver<Cursor>&, Out&>,
                  "a reducer takes (auto& group, auto& out)");
    Cursor cursor(schema_, in, host);
    SetUp(reducer, out);
    host.CountGroups(CallPerGroup(reducer, cursor, out, host.Traced()));
    CleanUp(reducer, out);
  }

  template <class Function, class Cursor, class Out>
  uint64_t CallPerGroup(Function& function, Cursor& cursor, Out& out, bool traced) {
    const auto mark = [&](Milestone what) {
      if (!traced) return;
      OutputAccess::Flush(out);
      MarkIfTraced(cursor.TaskHost(), what);
    };
    uint64_t groups = 0;
    for (; cursor.NextGroup(); ++groups) {
      mark(Milestone::kCallBegins);
      auto&& view = ViewOf(cursor, std::get<kCollecting>(parts_));
      Group group(view);
      function(group, out);
      mark(Milestone::kCallEnds);
    }
    return groups;
  }

  Parts parts_;
  StepOptions options_;
  JobSchema schema_;
  NextSchema next_;
  FedSchema fed_;
  Held<Key> compared_[2];
};

template <class Step>
inline constexpr bool kHasMapper =
    std::tuple_size_v<std::tuple_element_t<kMappers, typename Step::Parts>> != 0;

// A repeated step emits its own records, since it cannot know which step will take them.
template <class FedSchema, class First, class... Later>
void AddPrograms(Steps& steps, const std::vector<std::string>& patterns, FedSchema fed, First first,
                 const Later&... later) {
  first.options.patterns = patterns;
  first.options.offers_job_input =
      (kHasMapper<Later> || ...) || (First::kRepeats && kHasMapper<First>);
  const auto add = [&]<class NextSchema>(const NextSchema& next) {
    steps.programs.push_back(
        std::make_unique<TypedProgram<First, NextSchema, FedSchema>>(first, next, fed));
  };
  if constexpr (sizeof...(Later) == 0) {
    add(Unset{});
  } else if constexpr (First::kRepeats) {
    steps.repeats[static_cast<uint32_t>(steps.programs.size())] = first.options.repeats;
    add(first.MakeSchema());
    AddPrograms(steps, patterns, first.MakeSchema(), later...);
  } else {
    add(std::get<0>(std::tie(later...)).MakeSchema());
    AddPrograms(steps, patterns, Unset{}, later...);
  }
}

template <class... All>
Steps ProgramsOf(const All&... all) {
  std::vector<std::string> patterns;
  const auto add_patterns = [&](const auto& step) {
    ForEachField(std::get<kMappers>(step.parts),
                 [&](const auto& mapper, auto) { patterns.push_back(mapper.pattern); });
  };
  (add_patterns(all), ...);
  Steps steps;
  AddPrograms(steps, patterns, Unset{}, all...);
  return steps;
}

}  // namespace faro::detail
