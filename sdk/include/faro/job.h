// All that a job needs. docs/writing-jobs.md is the guide.
//
//   struct Reading { int year; int temp; };
//
//   FARO_JOB("max-temp") {
//     return faro::Job<Reading>()
//         .Map([](faro::Line line, auto& out) { out.Emit(line.Parse<Reading>()); })
//         .GroupBy(&Reading::year)
//         .ThenSortBy(faro::Descending(&Reading::temp))
//         .Reduce([](auto& group, auto& out) { out.Write(group.Key()); });
//   }
//
// The body of FARO_JOB may read `settings`, a faro::Settings. It runs at the start of every task.
#pragma once

#include <faro/columns.h>
#include <faro/detail/typed_program.h>
#include <faro/errors.h>
#include <faro/group.h>
#include <faro/line.h>
#include <faro/order.h>
#include <faro/output.h>
#include <faro/settings.h>

namespace faro {

template <class Key, class Value, class Parts>
class Job;

// A job of several steps, as Job::Then makes it.
template <class First, class... Later>
class [[nodiscard]] Chain {
  static_assert(detail::kHasMapper<First>, "the job has no mapper: add .Map(...)");
  using Last = std::tuple_element_t<sizeof...(Later), std::tuple<First, Later...>>;

 public:
  explicit Chain(const First& first, const Later&... later) : steps_(first, later...) {}

  // These two are as in Job.
  template <class Key, class Value, class Parts>
  auto Then(const Job<Key, Value, Parts>& next) const {
    return Append(next.step_);
  }

  template <class Key, class Value, class Parts, class Until>
  auto Repeat(const Job<Key, Value, Parts>& step, Until until, uint32_t limit) const {
    static_assert(std::is_invocable_r_v<bool, Until, const Previous&>,
                  "`until` takes (const faro::Previous& round), and returns a bool");
    static_assert(!Last::kRepeats, "put a step with Then between two that are repeated");
    if (limit == 0) throw BadSetting("Repeat's limit is 0, and a step runs at least once");
    detail::TypedStep<Key, Value, Parts, true> repeated{step.step_.parts, step.step_.options};
    repeated.options.repeats = [until = std::move(until), limit](const Previous& round) {
      return round.Rounds() < limit && !until(round);
    };
    return Append(repeated);
  }

  operator raw::Steps() const {
    if constexpr (Last::kRepeats) {
      return Append(detail::TypedStep<typename Last::Key, typename Last::Value, detail::NoParts>());
    } else {
      return std::apply([](const auto&... steps) { return detail::ProgramsOf(steps...); }, steps_);
    }
  }

 private:
  template <class Next>
  auto Append(const Next& next) const {
    static_assert(
        !Last::kRepeats || (std::same_as<typename Last::Key, typename Next::Key> &&
                            std::same_as<typename Last::Value, typename Next::Value>),
        "the step after a repeated one takes its records, so give it the same Key and Value");
    return std::apply(
        [&](const auto&... steps) { return Chain<First, Later..., Next>(steps..., next); }, steps_);
  }

  std::tuple<First, Later...> steps_;
};

// Describes a job whose mappers emit (Key, Value). Each call returns a new Job with one more part,
// so chain them. Job<> has no records to shuffle: its mappers Write the output.
//
// Every task gets its own copy of the parts, and runs them on one thread. Each input file gets a
// fresh copy of its mapper. A mapper, combiner or reducer may be a struct with Setup(out) and
// Cleanup(out) beside its operator().
template <class Key = Nothing, class Value = Nothing, class Parts = detail::NoParts>
class [[nodiscard]] Job {
  static_assert(detail::Storable<Key> && detail::Storable<Value>,
                "keys and values are made of numbers, enums, std::string, std::string_view, and "
                "plain structs, tuples, arrays, vectors or optionals of those: no pointers, "
                "constructors or private members");
  static_assert(!detail::Contains<detail::IsOrderedMap, Key>(),
                "a std::map can be in a value, and not in a key");

 public:
  Job() = default;

  // `mapper(faro::Line line, auto& out)` runs for each line, and calls out.Emit(key, value).
  template <class Mapper>
  auto Map(Mapper mapper) const {
    return Map("*", std::move(mapper));
  }

  // A mapper for the input files that match a shell pattern, such as "orders*.csv" or "orders/*".
  // Each file goes to the first mapper that matches it.
  template <class Mapper>
  auto Map(std::string pattern, Mapper mapper) const {
    return AddMapper(detail::LineMapper<Mapper>{std::move(pattern), std::move(mapper)});
  }

  // The same for files that are not lines.
  template <class Mapper>
  auto Map(WholeFiles /*form*/, Mapper mapper) const {
    return AddMapper(detail::LineMapper<Mapper>{"*", std::move(mapper), 0});
  }

  template <class Mapper>
  auto Map(FixedLength form, Mapper mapper) const {
    if (form.bytes == 0) throw BadSetting("a FixedLength is at least 1 byte");
    return AddMapper(detail::LineMapper<Mapper>{"*", std::move(mapper), form.bytes});
  }

  // `mapper(const Row& row, auto& out)` runs for each row of a table, such as a CSV file. The row's
  // views are valid until it returns.
  template <class Row, class Mapper>
  auto Map(Columns<Row> columns, Mapper mapper) const {
    return Map("*", std::move(columns), std::move(mapper));
  }

  template <class Row, class Mapper>
  auto Map(std::string pattern, Columns<Row> columns, Mapper mapper) const {
    return AddMapper(
        detail::RowMapper<Row, Mapper>{std::move(pattern), std::move(columns), std::move(mapper)});
  }

  // Sorts by these fields of the key, and gives the reducer one group for each of their values.
  // They are also what the default partitioner hashes.
  template <class... Fields>
  auto GroupBy(Fields... fields) const {
    return Set<detail::kGroupBy>(Order(fields...));
  }

  // The order within a group: the secondary sort.
  template <class... Fields>
  auto ThenSortBy(Fields... fields) const {
    static_assert(kHas<detail::kGroupBy>, "ThenSortBy comes after GroupBy");
    return Set<detail::kThenSortBy>(Order(fields...));
  }

  // GroupBy under the name that suits a job which only sorts, or which groups with GroupWith.
  template <class... Fields>
  auto SortBy(Fields... fields) const {
    return GroupBy(fields...);
  }

  // The sort comparator: `comparator(a, b)` returns an int or an ordering (negative if a comes
  // first), or a bool (true if a comes first). The default is the key's natural order.
  template <class Comparator>
  auto SortWith(Comparator comparator) const {
    using Result = typename decltype(ResultOf<Comparator>())::type;
    static_assert(detail::ThreeWay<Result> || std::same_as<Result, bool>,
                  "a sort comparator returns int, an ordering (a <=> b) or bool (a < b)");
    return Set<detail::kSortComparator>(std::move(comparator));
  }

  // The grouping comparator: neighbours in the sort order for which it returns 0 share a reduce
  // call. It never sorts. The default is the sort comparator.
  template <class Comparator>
  auto GroupWith(Comparator comparator) const {
    using Result = typename decltype(ResultOf<Comparator>())::type;
    static_assert(!std::same_as<Result, bool>,
                  "a grouping comparator cannot return bool, which could mean less or equal: "
                  "return a.field <=> b.field");
    static_assert(detail::ThreeWay<Result> || std::same_as<Result, bool>,
                  "a grouping comparator returns int or an ordering (a <=> b)");
    return Set<detail::kGroupComparator>(std::move(comparator));
  }

  // `partitioner(key, reducers)` or `partitioner(key, value, reducers)` returns the number of the
  // reducer, from 0. It is not called when there is only one.
  template <class Partitioner>
  auto PartitionBy(Partitioner partitioner) const {
    static_assert(std::invocable<Partitioner&, const Key&, int> ||
                      std::invocable<Partitioner&, const Key&, const Value&, int>,
                  "a partitioner takes (const Key& key, int reducers) or (const Key& key, const "
                  "Value& value, int reducers)");
    return Set<detail::kPartitioner>(std::move(partitioner));
  }

  // Gives each reducer a range of groups, so that the part files, concatenated, are in total order.
  // Faro finds the ranges by running the mapper on a sample of the input.
  auto PartitionByRange() const { return Set<detail::kPartitioner>(detail::ByRange{}); }

  // `combiner(auto& group, auto& out)` may replace records whose keys sort as equal by fewer, with
  // out.Emit(group.Key(), value), before they leave the map. It runs on any part of them, or none.
  template <class Combiner>
  auto Combine(Combiner combiner) const {
    return Set<detail::kCombiner>(
        detail::Combiner<Combiner, detail::Grouping::kEqualKeys>{std::move(combiner)});
  }

  // Like Combine, but on a map's share of each reducer's group, in order.
  template <class Combiner>
  auto CombineGroups(Combiner combiner) const {
    return Set<detail::kCombiner>(
        detail::Combiner<Combiner, detail::Grouping::kGroups>{std::move(combiner)});
  }

  // The reducer gets one record for each group: its first key, and its values folded in input order
  // by `total = fold(total, next)`, which has to be associative, as std::plus() is. The maps fold
  // what they can in a hash table, and sort only that. It takes the place of a combiner.
  template <class Function>
  auto Fold(Function fold) const {
    return Collect(detail::Folding<Function>{std::move(fold)});
  }

  // The reducer gets only the first `count` records of each group. The maps keep those in a hash
  // table, and sort no others. It takes the place of a combiner.
  auto Top(uint64_t count) const {
    if (count == 0) throw BadSetting("Top(0) would keep nothing");
    return Collect(detail::KeepingTop{count});
  }

  // `reducer(auto& group, auto& out)` runs for each group, and calls out.Write(fields...). The
  // default writes every key and value.
  template <class Reducer>
  auto Reduce(Reducer reducer) const {
    return Set<detail::kReducer>(std::move(reducer));
  }

  // The number of reducers, unless --reducers gives another. With 0, what the mappers emit is
  // written as it comes.
  Job Reducers(int count) const {
    if (count < 0) throw BadSetting("Reducers(" + std::to_string(count) + ") is negative");
    Job job = *this;
    job.step_.options.reducers = count;
    return job;
  }

  // Makes the output a table with these headings: CSV, unless --output-format says otherwise.
  template <class... Names>
  Job Headings(const Names&... headings) const {
    Job job = *this;
    job.TableOutput().headings = {std::string(headings)...};
    return job;
  }

  // Other headings, for the named outputs whose first name is `output`.
  template <class... Names>
  Job HeadingsOf(std::string output, const Names&... headings) const {
    Job job = *this;
    job.TableOutput().named.push_back({std::move(output), {std::string(headings)...}});
    return job;
  }

  // Adds a step. This one's reducer then calls out.Emit with that one's keys and values, which are
  // shuffled anew. If it has mappers, they read the job's input files as well. Only the last step's
  // output appears.
  template <class NextKey, class NextValue, class NextParts>
  auto Then(const Job<NextKey, NextValue, NextParts>& next) const {
    return Chain<Step>(step_).Then(next);
  }

  // Adds a step that runs until `until(const faro::Previous& round)` holds of its last round, or
  // `limit` times. Its reducer emits its own keys and values. Those of the last round go to the
  // next step, or with none are written.
  template <class NextKey, class NextValue, class NextParts, class Until>
  auto Repeat(const Job<NextKey, NextValue, NextParts>& step, Until until, uint32_t limit) const {
    return Chain<Step>(step_).Repeat(step, std::move(until), limit);
  }

  operator raw::Steps() const { return Chain<Step>(step_); }

 private:
  template <class, class, class>
  friend class Job;
  template <class, class...>
  friend class Chain;

  using Step = detail::TypedStep<Key, Value, Parts>;

  template <detail::Part kPart>
  static constexpr bool kHas = detail::kIsSet<std::tuple_element_t<kPart, Parts>>;

  explicit Job(Step step) : step_(std::move(step)) {}

  raw::OutputOptions& TableOutput() {
    step_.options.output.format = "csv";
    return step_.options.output;
  }

  template <class Collecting>
  auto Collect(Collecting collecting) const {
    return Set<detail::kCollecting>(std::move(collecting))
        .CombineGroups([](auto& group, auto& out) {
          for (const auto& [key, value] : group) out.Emit(key, value);
        });
  }

  template <class Mapper>
  auto AddMapper(Mapper mapper) const {
    return Replace<detail::kMappers>(
        std::tuple_cat(std::get<detail::kMappers>(step_.parts), std::tuple(std::move(mapper))));
  }

  template <class Comparator>
  static auto ResultOf() {
    static_assert(std::invocable<const Comparator&, const Key&, const Key&>,
                  "a comparator takes (const Key& a, const Key& b), and is not mutable");
    return std::invoke_result<const Comparator&, const Key&, const Key&>();
  }

  template <class... Fields>
  static auto Order(Fields... fields) {
    static_assert(sizeof...(Fields) > 0, "name at least one field, as in GroupBy(&Key::field)");
    static_assert(
        (std::invocable<decltype(detail::AsOrderField(fields).projection), const Key&> && ...),
        "a field is a member of the key (&Key::field), faro::Element<I>, faro::WholeKey or a "
        "function of the key; to sort by a member of the value, move it into the key");
    return std::make_tuple(detail::AsOrderField(fields)...);
  }

  template <detail::Part kPart, class New>
  auto Set(New part) const {
    static_assert(!kHas<kPart>, "this part of the job is given twice: keep one");
    return Replace<kPart>(std::move(part));
  }

  template <detail::Part kPart, class New>
  auto Replace(New part) const {
    const auto pick = [&]<size_t I>(std::integral_constant<size_t, I>) {
      if constexpr (I == kPart) {
        return std::move(part);
      } else {
        return std::get<I>(step_.parts);
      }
    };
    return [&]<size_t... I>(std::index_sequence<I...>) {
      auto parts = std::make_tuple(pick(std::integral_constant<size_t, I>())...);
      return Job<Key, Value, decltype(parts)>({std::move(parts), step_.options});
    }(std::make_index_sequence<detail::kPartCount>());
  }

  Step step_;
};

}  // namespace faro
