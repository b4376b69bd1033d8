#include <gmock/gmock.h>

#include <sstream>

#include "tests/sdk/any.h"
#include "tests/sdk/fake_engine.h"

namespace faro::test {
namespace {

using detail::FailureKind;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

struct Reading {
  int year;
  int temp;
};

auto Readings() {
  return Job<Reading>().Map([](Line line, auto& out) { out.Emit(line.Parse<int, int>()); });
}

auto ByYear() { return Readings().GroupBy(&Reading::year).ThenSortBy(&Reading::temp); }

auto ByComparators() {
  return Readings()
      .SortWith([](const Reading& a, const Reading& b) { return Compare(a, b); })
      .GroupWith([](const Reading& a, const Reading& b) { return a.year <=> b.year; });
}

Outcome RunMapper(const std::function<void(Line, Output&)>& mapper, Request request) {
  request.reducers = 0;
  return RunJob(Job<>().Map(mapper), request);
}

Request AnyReadings() {
  Request request{.reducers = 2 + static_cast<int>(Pick(6))};
  const size_t years = 1 + Pick(12);
  for (size_t left = Pick(60); left > 0; --left) {
    request.lines.push_back(std::to_string(Pick(years)) + ' ' + std::to_string(Pick(20)));
  }
  return request;
}

bool KeepsEachYearInOnePart(const Lines& parts) {
  std::map<int, size_t> homes;
  for (size_t part = 0; part < parts.size(); ++part) {
    std::istringstream lines(parts[part]);
    for (int year = 0, temp = 0; lines >> year >> temp;) {
      if (homes.emplace(year, part).first->second != part) return false;
    }
  }
  return true;
}

std::vector<size_t> LineCounts(const Lines& parts) {
  std::vector<size_t> counts;
  for (const std::string& part : parts) {
    counts.push_back(static_cast<size_t>(std::ranges::count(part, '\n')));
  }
  return counts;
}

RC_GTEST_PROP(DefaultPartitioner, NeverCutsADeclaredGroup, ()) {
  const Request request = AnyReadings();
  const Outcome outcome = RunJob(ByYear(), request);
  RC_ASSERT(outcome.records_written == request.lines.size());
  RC_ASSERT(KeepsEachYearInOnePart(outcome.parts));
}

TEST(DefaultPartitioner, SpreadsKeysThatAreMultiplesOfTheReducerCount) {
  Request request{.reducers = 4};
  for (int i = 0; i < 4000; ++i) request.lines.push_back(std::to_string(4 * i) + " 0");
  EXPECT_THAT(LineCounts(RunJob(ByYear(), request).parts),
              AllOf(testing::SizeIs(4), Each(testing::Gt(850))));
}

RC_GTEST_PROP(RangePartitioner, GivesATotalOrderAndNeverCutsAGroup, ()) {
  const Request request = AnyReadings();
  const Lines expected = RunJob(ByYear(), {.lines = request.lines}).parts;
  for (const Outcome& outcome : {RunJob(ByYear().PartitionByRange(), request),
                                 RunJob(ByComparators().PartitionByRange(), request)}) {
    std::string joined;
    for (const std::string& part : outcome.parts) joined += part;
    RC_ASSERT(Lines{joined} == expected);
    RC_ASSERT(KeepsEachYearInOnePart(outcome.parts));
  }
}

TEST(RangePartitioner, BalancesAnInputThatOverflowsItsSample) {
  const auto job = Job<std::string_view>()
                       .Map([](Line line, auto& out) { out.Emit(line.Text()); })
                       .PartitionByRange();
  Request request{.reducers = 4};
  for (int i = 1000; i < 5000; ++i) request.lines.push_back(std::to_string(i).append(3000, 'x'));
  EXPECT_THAT(LineCounts(RunJob(job, request).parts),
              AllOf(testing::SizeIs(4), Each(testing::Gt(950))));
}

TEST(Partitioner, MayTakeTheValueAndMustStayInRange) {
  const auto job = Job<std::string, int>()
                       .Map([](Line line, auto& out) { out.Emit("k", line.Parse<int>()); })
                       .PartitionBy([](const std::string&, int value, int) { return value; });
  EXPECT_THAT(RunJob(job, {.lines = {"1", "0"}, .reducers = 2}).parts,
              ElementsAre("k\t0\n", "k\t1\n"));
  EXPECT_THAT(RunJob(job, {.lines = {"9"}, .reducers = 1}).parts, ElementsAre("k\t9\n"));
  for (const std::string partition : {"-1", "2"}) {
    const Outcome outcome = RunJob(job, {.lines = {partition}, .reducers = 2});
    EXPECT_EQ(outcome.fault, FailureKind::kFatal);
    EXPECT_THAT(outcome.failure, HasSubstr("returned " + partition + " for the key \"k\""));
  }
}

TEST(Job, AsksForOneReducerWhereAHashWouldTearItsGroups) {
  constexpr int kAny = raw::StepTraits::kReducersFromInputSize;
  EXPECT_EQ(RunJob(ByYear(), {}).traits.reducers, kAny);
  EXPECT_EQ(RunJob(ByComparators(), {}).traits.reducers, 1);
  EXPECT_EQ(RunJob(ByComparators().Reducers(5), {}).traits.reducers, 5);
  EXPECT_EQ(RunJob(ByComparators().PartitionByRange(), {}).traits.reducers, kAny);
  EXPECT_EQ(RunMapper([](Line, Output&) {}, {}).traits.reducers, 0);
}

TEST(Job, WritesWhatItEmitsUnsortedWhenItHasNoReducers) {
  EXPECT_THAT(RunJob(ByYear(), {.lines = {"2 1", "1 2"}, .reducers = 0}).parts,
              ElementsAre("2\t1\n1\t2\n"));
}

struct LastFirst {
  int number;
  bool operator<(const LastFirst& other) const { return number > other.number; }
};

TEST(Job, SortsAStructByItsOwnOperatorLess) {
  const auto job =
      Job<LastFirst>().Map([](Line line, auto& out) { out.Emit(line.Parse<LastFirst>()); });
  const Outcome outcome = RunJob(job, {.lines = {"1", "3", "2", "3"}});
  EXPECT_THAT(outcome.parts, ElementsAre("3\n3\n2\n1\n"));
  EXPECT_EQ(outcome.groups, 3);
}

struct Tagger {
  void Setup(Output& out) const { out.Write(tag, "setup"); }
  void operator()(Line line, Output& out) const { out.Write(tag, out.InputName(), line.Text()); }
  void Cleanup(Output& out) const { out.Write(tag, "cleanup"); }

  char tag;
};

TEST(Mappers, TakeTheFilesThatTheyMatchFirstAndAreSetUpForEach) {
  const auto job = Job<>().Map("orders/*", Tagger{'o'}).Map("*.csv", Tagger{'c'});
  const Outcome outcome = RunJob(
      job, {.files = {{"/in/a.csv", {"1"}}, {"/in/b.csv", {"2"}}, {"/in/orders/c.csv", {"3"}}},
            .reducers = 0});
  EXPECT_THAT(outcome.parts, ElementsAre("c\tsetup\nc\ta.csv\t1\nc\tcleanup\n"
                                         "c\tsetup\nc\tb.csv\t2\nc\tcleanup\n"
                                         "o\tsetup\no\tc.csv\t3\no\tcleanup\n"));

  const Outcome unmatched = RunJob(job, {.lines = {"1"}, .reducers = 0});
  EXPECT_EQ(unmatched.fault, FailureKind::kUsage);
  EXPECT_THAT(unmatched.failure, AllOf(HasSubstr("/in/lines.txt"), HasSubstr("\"*.csv\"")));
}

TEST(Mappers, StartEachFileAfresh) {
  const Request request{.files = {{"/in/a", {"x", "y"}}, {"/in/b", {"z"}}}, .reducers = 0};
  const auto numberer = [line = 0](Line /*text*/, auto& out) mutable { out.Write(++line); };
  EXPECT_THAT(RunJob(Job<>().Map(numberer), request).parts, ElementsAre("1\n2\n1\n"));
}

struct CountsCopies {
  CountsCopies() = default;
  CountsCopies(const CountsCopies& /*other*/) { ++copies; }
  CountsCopies(CountsCopies&&) = default;
  void operator()(Line /*text*/, Output& /*out*/) const {}

  static inline int copies = 0;
};

TEST(Mappers, ThatCannotChangeAreNotCopiedForEachFile) {
  const auto copies_for = [job = Job<>().Map(CountsCopies())](int files) {
    Request request{.reducers = 0};
    for (int i = 0; i < files; ++i) request.files["/in/" + std::to_string(i)] = {"x"};
    CountsCopies::copies = 0;
    RunJob(job, request);
    return CountsCopies::copies;
  };
  EXPECT_EQ(copies_for(9), copies_for(1));
}

TEST(Mappers, StopAtABadLineUnlessItMayBeSkipped) {
  const Lines lines{"1 2", "oops", "3 4"};
  EXPECT_EQ(RunJob(ByYear(), {.lines = lines}).fault, FailureKind::kBadRecord);
  const Outcome outcome = RunJob(ByYear(), {.lines = lines, .skip_bad_lines = true});
  EXPECT_THAT(outcome.parts, ElementsAre("1\t2\n3\t4\n"));
  EXPECT_THAT(outcome.skipped, ElementsAre("field 1, \"oops\", is not an integer"));
}

TEST(Job, LetsNoExceptionCrossTheInterface) {
  const Outcome standard =
      RunMapper([](Line, Output&) { throw std::runtime_error("no luck"); }, {.lines = {""}});
  EXPECT_EQ(standard.fault, FailureKind::kException);
  EXPECT_EQ(standard.failure, "no luck");
  EXPECT_EQ(RunMapper([](Line, Output&) { throw 7; }, {.lines = {""}}).fault,
            FailureKind::kException);
}

TEST(Output, WritesEveryKindOfFieldAndSumsCounters) {
  enum class Side : uint8_t { kRight = 65 };
  const Outcome outcome = RunMapper(
      [](Line, Output& out) {
        out.Write(Reading{1, -2}, Nothing(), 0.1, true, 'c', int8_t{66}, Side::kRight);
        out.Write(std::optional<int>(), std::vector{1, 2}, std::tuple("a", std::optional(3)));
        out.Append("x", 1);
        out.Write();
        out.Count("seen");
        out.Count("seen", 4);
      },
      {.lines = {""}});
  EXPECT_THAT(outcome.parts, ElementsAre("1\t-2\t0.1\ttrue\tc\t66\t65\n\t1,2\ta\t3\nx1\n"));
  EXPECT_EQ(outcome.records_written, 3);
  EXPECT_THAT(outcome.counters, ElementsAre(Pair("seen", 5)));
}

TEST(Job, CarriesRecordsLargerThanAnyOfItsBuffers) {
  const auto job = Job<std::string, size_t>().Map(
      [](Line line, auto& out) { out.Emit(std::string(line.Text()), line.Text().size()); });
  Request request;
  std::string expected;
  for (const size_t size : {0U, 20'000U, 40'000U, 200'000U, 262'144U, 262'145U, 900'000U}) {
    request.lines.emplace(request.lines.begin(), size, 'x');
    expected += std::string(size, 'x') + '\t' + std::to_string(size) + '\n';
  }
  const Outcome outcome = RunJob(job, request);
  EXPECT_TRUE(outcome.parts == Lines{expected});
  EXPECT_EQ(outcome.records_written, request.lines.size());
}

// What `read` writes, given -D top=3 and -D mode=fast, or else the complaint.
std::string WithSettings(const std::function<std::string(const Settings&)>& read) {
  const Outcome outcome = RunMapper([&](Line, Output& out) { out.Append(read(out.Settings())); },
                                    {.lines = {""}, .settings = {{"top", "3"}, {"mode", "fast"}}});
  return outcome.fault == FailureKind::kUsage ? outcome.failure : outcome.parts.at(0);
}

TEST(Settings, GiveTheValueOrTheFallback) {
  EXPECT_EQ(WithSettings([](const Settings& settings) {
              return detail::Describe(std::tuple(
                  settings.Get("top", 9), settings.Get("other", 9), settings.Get("mode", "slow"),
                  settings.Require<double>("top"), settings.Choose("other", {"a", "b"})));
            }),
            R"((3, 9, "fast", 3, "a"))");
}

TEST(Settings, SayWhatIsWrongOrMissing) {
  EXPECT_EQ(WithSettings([](const Settings& all) { return std::to_string(all.Get("mode", 1)); }),
            R"(-D mode: "fast" is not an integer)");
  EXPECT_EQ(WithSettings([](const Settings& all) { return all.Choose("mode", {"a", "b"}); }),
            R"(-D mode: "fast" is not one of: a, b)");
  EXPECT_EQ(WithSettings([](const Settings& all) { return all.Require("city"); }),
            "this job needs -D city=VALUE");
  EXPECT_EQ(WithSettings([](const Settings& all) { return all.SideFile("stop-words.txt"); }),
            R"(this job needs a side file named "stop-words.txt": give it with --file)");
}

}  // namespace
}  // namespace faro::test
