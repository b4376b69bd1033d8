// The model of a cluster, on jobs whose times can be worked out by hand.
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "common/errors/stated_limits.h"
#include "master/simulation/simulation.h"
#include "tests/master/scheduler/referee.h"

namespace faro::simulation {
namespace {

using namespace std::chrono_literals;

constexpr double kSplitBytes = 64.0 * kMiB;
constexpr double kRecordsOfSplit = 1e6;

// Each of 100 maps takes a second, and shuffles all that it reads. Reducers cost next to nothing.
class SimulatorTest : public testing::Test {
 protected:
  SimulatorTest() {
    step_ = {.reducers = 1,
             .input_bytes = {kSplitBytes},
             .groups = {kRecordsOfSplit},
             .input_records = kRecordsOfSplit,
             .emitted_records = kRecordsOfSplit,
             .emitted_bytes = kSplitBytes,
             .split_bytes = kSplitBytes,
             .shuffled_records = {kRecordsOfSplit},
             .shuffled_bytes = {kSplitBytes},
             .map_seconds_per_gib = 16,
             .merged_runs = 100};
    scenario_ = {.input_bytes = 100 * 64 * kMiB, .workers = 10, .memory = kGiB, .heartbeat = 100ms};
    scenario_.spec.set_split_size(64 * kMiB);
    scenario_.spec.set_reducers(10);
    scenario_.spec.set_task_timeout_ms(600'000);
  }

  proto::JobView Play(const Observer& observer = {}) const {
    return Simulate({.job = "job", .steps = {steps_, step_}}, scenario_, observer);
  }

  double Seconds() const { return static_cast<double>(Play().status().elapsed_ms()) / 1000; }
  double ReduceSeconds() const { return Play().status().simulation().phases(2).seconds(); }
  std::string Bound() const { return Play().status().simulation().bound_by(); }

  int64_t Count(const std::string& name) const {
    const proto::JobView view = Play();
    for (const proto::Counter& counter : view.status().counters()) {
      if (counter.name() == name) return counter.value();
    }
    return 0;
  }

  StepProfile step_;
  size_t steps_ = 1;
  Scenario scenario_;
};

TEST_F(SimulatorTest, WorkersShareTheWorkOfTheirProcessors) {
  EXPECT_NEAR(Seconds(), 10, 0.3);
  EXPECT_EQ(Bound(), "CPU");
  EXPECT_EQ(Count("Reduce shuffle bytes"), scenario_.input_bytes);
  scenario_.workers = 50;
  scenario_.cpu_speed = 0.5;
  scenario_.startup = 3s;
  EXPECT_NEAR(Seconds(), 3 + 4, 0.2);
}

TEST_F(SimulatorTest, ADiskReadsASplitAndWritesItsSpillAndThenServesIt) {
  scenario_.disk = kSplitBytes / 10;
  EXPECT_NEAR(Seconds(), 300, 8);
  EXPECT_EQ(Bound(), "disk");
}

TEST_F(SimulatorTest, TransfersShareALinkAndTheWholeNetwork) {
  scenario_.link = kSplitBytes / 10;
  EXPECT_NEAR(ReduceSeconds(), 100, 1);
  scenario_.backbone = 2 * scenario_.link;
  EXPECT_NEAR(ReduceSeconds(), 500, 1);
  EXPECT_EQ(Bound(), "network");
}

TEST_F(SimulatorTest, AHeavyKeyStaysHeavyWithMoreReducers) {
  step_.reduce_seconds_per_million_records = 1;
  scenario_.workers = 1000;
  scenario_.spec.set_reducers(1000);
  EXPECT_NEAR(ReduceSeconds(), 0.1, 0.05);
  step_.heavy_keys = {0.5};
  EXPECT_NEAR(ReduceSeconds(), 50, 1.5);
  EXPECT_EQ(Bound(), "one key");
}

TEST_F(SimulatorTest, TinyTasksOnManyWorkersAreBoundByTheMaster) {
  scenario_.workers = 1000;
  scenario_.spec.set_split_size(kMiB);
  step_.reducers = 0;
  EXPECT_EQ(Bound(), "the master");
}

TEST_F(SimulatorTest, LittleMemoryAddsMergePasses) {
  EXPECT_EQ(Count("Spilled Records"), 100'000'000);
  scenario_.memory = kLeastMemory;
  EXPECT_GT(Count("Spilled Records"), 150'000'000);
}

TEST_F(SimulatorTest, BackupsHideSlowWorkers) {
  scenario_.workers = 100;
  scenario_.slow = {{0.3, 50}};
  EXPECT_LT(Seconds(), 5);
  scenario_.spec.set_no_backup_tasks(true);
  EXPECT_NEAR(Seconds(), 50, 1.5);
}

TEST_F(SimulatorTest, AKilledWorkerLosesItsFinishedMaps) {
  scenario_.outages = {{5, 4500ms, std::nullopt}};
  EXPECT_EQ(Count("Lost workers"), 5);
  EXPECT_NEAR(Play().status().simulation().wasted_seconds(), 5 * 4.5, 0.1);
  EXPECT_NEAR(Seconds(), 12.5, 0.7);
}

TEST_F(SimulatorTest, OnlyACutThatOutlastsTheHeartbeatsLosesAWorker) {
  scenario_.outages = {{5, 4500ms, 2s}};
  EXPECT_EQ(Count("Lost workers"), 0);
  EXPECT_GT(Seconds(), 10.5);
  scenario_.outages = {{5, 4500ms, 4s}};
  EXPECT_EQ(Count("Lost workers"), 5);
}

TEST_F(SimulatorTest, ASeedDecidesEveryByte) {
  scenario_.slow = {{0.2, 3}};
  scenario_.outages = {{2, 3s, std::nullopt}};
  const std::string timeline = Play().timeline();
  EXPECT_EQ(Play().timeline(), timeline);
  scenario_.seed = 1;
  EXPECT_NE(Play().timeline(), timeline);
}

TEST_F(SimulatorTest, TheSchedulerKeepsItsRulesAndEndsTheJobUnderAnyTrouble) {
  step_.reduce_seconds_per_million_records = 0.2;
  scenario_.link = scenario_.disk = kSplitBytes;
  scenario_.input_bytes = 20 * 64 * kMiB;
  for (uint32_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto some_time = [&] { return Micros(random() % 20'000'000); };
    steps_ = 1 + seed % 2;
    scenario_.seed = seed;
    scenario_.spec.set_chaos_seed(seed);
    scenario_.workers = 2 + seed % 7;
    scenario_.slow = {{0.25, 1.0 + seed % 10}};
    scenario_.outages = {{1 + seed % 2, some_time(), std::nullopt},
                         {1, some_time(), some_time() / 4}};
    Referee referee;
    const proto::JobView view = Play(std::bind_front(&Referee::Judge, &referee));
    EXPECT_EQ(view.status().state(), proto::JobStatus::SUCCEEDED)
        << view.status().problem().message();
  }
}

TEST(Growing, FollowsAPowerOrLevelsOff) {
  EXPECT_DOUBLE_EQ((Growing{10}.At(1000)), 10'000);
  EXPECT_NEAR((Growing{10, 0.5}.At(16)), 40, 1e-6);
  EXPECT_NEAR((Growing{10, 0}.At(16)), 10, 1e-6);
  // Of a million equally likely keys, with a sample of 200,000.
  const auto seen = [](double times) { return 1e6 * (1 - std::exp(-0.2 * times)); };
  const auto growth = [&](double times) { return std::log2(seen(times) / seen(times / 4)) / 2; };
  for (const double times : {0.1, 10.0, 1e6})
    EXPECT_NEAR((Growing{seen(1), growth(1), growth(0.25)}.At(times) / seen(times)), 1, 0.05);
  for (const double number : {1e-5, 0.7, 1.0, 3.0, 1e12}) {
    EXPECT_NEAR(Log2(number), std::log2(number), 1e-9);
    EXPECT_NEAR(Exp2(Log2(number)) / number, 1, 1e-9);
  }
}

}  // namespace
}  // namespace faro::simulation
