#include <gmock/gmock.h>

#include <numeric>

#include "tests/sdk/any.h"
#include "tests/sdk/fake_engine.h"

namespace faro::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Name {
  std::string_view family;
  std::string_view given;
};

// A line is "family,given,note". The reducer is chosen at run time, so that each way to give an
// order is compiled once.
struct Walk {
  size_t limit = SIZE_MAX;  // The walk is left on this record of the group, from 1.
  bool twice = false;

  void operator()(auto& group, Output& out) const {
    const Name first = group.Key();
    const std::string_view first_note = group.Value();
    size_t seen = 0;
    if (limit > 0) {
      for (const auto& [key, note] : group) {
        out.Append(key.given, '=', note, ' ');
        if (++seen == limit) break;
      }
    }
    if (twice) group.Values().begin();
    out.Write("from", first, first_note, "to", group.Key(), group.Value());
  }
};

auto Names(Walk walk) {
  return Job<Name, std::string_view>()
      .Map([](Line line, auto& out) {
        const auto [family, given, note] =
            line.Parse<std::string_view, std::string_view, std::string_view>(',');
        out.Emit({family, given}, note);
      })
      .Reduce(walk);
}

int ByFamily(const Name& a, const Name& b) { return a.family.compare(b.family); }

// All order by family, and then by given name descending. Descending and escaped texts are decoded
// into scratch space, whose lifetime is the subtle one.
std::vector<Outcome> RunEveryForm(Walk walk, const Request& request) {
  const auto job = Names(walk);
  const auto less = [](const Name& a, const Name& b) {
    return std::tie(a.family, b.given) < std::tie(b.family, a.given);
  };
  return {RunJob(job.GroupBy(&Name::family).ThenSortBy(Descending(&Name::given)), request),
          RunJob(job.SortBy(&Name::family, Descending(&Name::given)).GroupWith(ByFamily), request),
          RunJob(job.SortWith(less).GroupWith(ByFamily), request)};
}

RC_GTEST_PROP(Group, KeepsItsPromisesOnViewsWhereverBatchesEndAndHoweverFarItIsWalked, ()) {
  using Row = std::pair<std::string, std::string>;
  std::map<std::string, std::vector<Row>> families;
  Request request{.batch_size = 1 + Pick(6)};
  for (size_t left = Pick(25); left > 0; --left) {
    const std::string family = AnyText("a\1", 2);
    const Row& row = families[family].emplace_back(Any<std::string>(), std::to_string(left));
    request.lines.push_back(family + ',' + row.first + ',' + row.second);
  }
  const Walk walk{.limit = Pick(2) == 0 ? SIZE_MAX : Pick(4)};

  std::ostringstream expected;
  for (auto& [family, rows] : families) {
    std::ranges::stable_sort(rows, std::greater(), &Row::first);
    const size_t seen = std::min(walk.limit, rows.size());
    for (size_t i = 0; i < seen; ++i) expected << rows[i].first << '=' << rows[i].second << ' ';
    const Row& last = rows[std::max<size_t>(seen, 1) - 1];
    expected << "from\t" << family << '\t' << rows[0].first << '\t' << rows[0].second << "\tto\t"
             << family << '\t' << last.first << '\t' << last.second << '\n';
  }
  for (const Outcome& outcome : RunEveryForm(walk, request)) {
    RC_ASSERT(outcome.parts == Lines{expected.str()});
    RC_ASSERT(outcome.groups == families.size());
  }
}

TEST(Group, AdvancesItsKeyWithEachValueAndKeepsTiesInInputOrder) {
  for (const Outcome& outcome : RunEveryForm({}, {.lines = {"x,a,1", "x,b,2", "x,a,0"}})) {
    EXPECT_THAT(outcome.parts, ElementsAre("b=2 a=1 a=0 from\tx\tb\t2\tto\tx\ta\t0\n"));
  }
}

TEST(Group, RefusesASecondWalk) {
  for (const Outcome& outcome : RunEveryForm({.twice = true}, {.lines = {"x,a,1"}})) {
    EXPECT_EQ(outcome.fault, detail::FailureKind::kFatal);
    EXPECT_THAT(outcome.failure, HasSubstr("walked one group twice"));
  }
}

TEST(Group, IsFormedByComparingEachKeyWithTheOneBefore) {
  const auto job = Job<int>()
                       .Map([](Line line, auto& out) { out.Emit(line.Parse<int>()); })
                       .GroupWith([](int a, int b) { return b - a <= 1 ? 0 : 1; })
                       .Reduce([](auto& group, auto& out) { out.Write(group.Key()); });
  EXPECT_THAT(RunJob(job, {.lines = {"8", "1", "3", "2", "4", "7"}}).parts, ElementsAre("1\n7\n"));
}

// Emits the keys that `rewrite` makes of each key.
Outcome CombineFamilies(const std::function<std::vector<Name>(Name)>& rewrite) {
  const auto job = Names({}).GroupBy(&Name::family).ThenSortBy(&Name::given);
  const auto combiner = [&](auto& group, auto& out) {
    for (const auto& [key, note] : group) {
      for (const Name& name : rewrite(key)) out.Emit(name, note);
    }
  };
  return RunJob(job.CombineGroups(combiner), {.lines = {"x,b,1", "y,c,2", "x,c,3"}});
}

TEST(Combiner, SetsNothingAsideWhileItKeepsTheOrder) {
  const Outcome outcome = CombineFamilies([](Name key) { return std::vector{key, key}; });
  EXPECT_THAT(outcome.strays, ElementsAre());
  EXPECT_THAT(outcome.parts, ElementsAre(HasSubstr("b=1 b=1 c=3 c=3 from")));
}

TEST(Combiner, SetsAsideAKeyThatGoesBackwardsWithoutAWarning) {
  const Outcome outcome =
      CombineFamilies([](Name key) { return std::vector<Name>{key, {key.family, "a"}}; });
  EXPECT_EQ(outcome.strays.size(), 3);
  EXPECT_THAT(outcome.warnings, ElementsAre());
  EXPECT_THAT(outcome.parts, ElementsAre(HasSubstr("a=1 a=3 b=1 c=3 from")));
}

TEST(Combiner, SetsAsideAKeyThatLeavesItsGroupAndWarns) {
  const Outcome outcome = CombineFamilies([](Name key) {
    return std::vector<Name>{{key.given == "b" ? "xz" : key.family, key.given}};
  });
  EXPECT_THAT(outcome.strays, ElementsAre(std::string("xz\0b", 4)));
  EXPECT_THAT(outcome.warnings,
              ElementsAre(R"(combiner-changes-key: given ("x", "b"), it emitted ("xz", "b"))"));
}

TEST(Combiner, SeesOnlyEqualKeysUnlessItAsksForGroups) {
  const auto join = [](auto& group, auto& out) {
    std::string notes;
    for (const std::string_view note : group.Values()) notes += note;
    out.Emit(group.Key(), notes);
  };
  const auto by_both = [](const Name& a, const Name& b) { return Compare(a, b); };
  const Outcome outcome = RunJob(Names({}).SortWith(by_both).GroupWith(ByFamily).Combine(join),
                                 {.lines = {"x,b,1", "x,a,2", "x,b,3"}, .batch_size = 1});
  EXPECT_THAT(outcome.parts, ElementsAre(testing::StartsWith("a=2 b=13 from")));
  EXPECT_THAT(outcome.strays, ElementsAre());
}

TEST(Values, GoThroughTheStandardAlgorithms) {
  const auto job =
      Job<std::string, int>()
          .Map([](Line line, auto& out) {
            for (const int number : {3, 9, 4}) out.Emit(std::string(line.Text()), number);
          })
          .Reduce([](auto& group, auto& out) {
            const std::string name = group.Key();
            const auto values = group.Values();
            if (name == "sum") out.Write(std::accumulate(values.begin(), values.end(), 0));
            if (name == "max") out.Write(std::ranges::max(values));
            if (name == "odd")
              out.Write(std::ranges::count_if(values, [](int n) { return n % 2 == 1; }));
            if (name == "back") out.Write(*std::max_element(values.begin(), values.end()));
          });
  EXPECT_THAT(RunJob(job, {.lines = {"max", "odd", "sum"}}).parts, ElementsAre("9\n2\n16\n"));
  EXPECT_THAT(RunJob(job, {.lines = {"back"}}).failure, HasSubstr("walked one group twice"));
}

TEST(Values, MayBeMaps) {
  using Stripe = std::map<std::string, int>;
  const auto job = Job<int, Stripe>()
                       .Map([](Line line, auto& out) {
                         out.Emit(1, Stripe{{std::string(line.Text()), 1}, {"all", 1}});
                       })
                       .Reduce([](auto& group, auto& out) {
                         Stripe total;
                         for (const Stripe& stripe : group.Values()) {
                           for (const auto& [word, count] : stripe) total[word] += count;
                         }
                         out.Write(group.Key(), total);
                       });
  EXPECT_THAT(RunJob(job, {.lines = {"b", "c", "b"}}).parts, ElementsAre("1\tall=3,b=2,c=1\n"));
}

struct GrandTotal {
  void operator()(auto& group, auto& /*out*/) {
    for (const int value : group.Values()) sum += value;
  }
  void Cleanup(auto& out) const { out.Emit("all", sum); }

  int sum = 0;
};

TEST(Combiner, SetsAsideWhatItEmitsInCleanup) {
  const auto job = Job<std::string, int>()
                       .Map([](Line line, auto& out) { out.Emit("n", line.Parse<int>()); })
                       .Combine(GrandTotal());
  const Outcome outcome = RunJob(job, {.lines = {"1", "2"}});
  EXPECT_THAT(outcome.strays, ElementsAre("all"));
  EXPECT_THAT(outcome.warnings, ElementsAre());
  EXPECT_THAT(outcome.parts, ElementsAre("all\t3\n"));
}

}  // namespace
}  // namespace faro::test
