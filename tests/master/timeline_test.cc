#include "master/job/timeline.h"

#include "master/store/timeline_file.h"
#include "tests/folder_fixture.h"

namespace faro::test {
namespace {

using Entry = proto::Timeline::Attempt;
using testing::ElementsAre;
using testing::HasSubstr;

class TimelineTest : public FolderTest {
 protected:
  Attempt StartMap(uint32_t number, WorkerId worker = 1) {
    const Attempt attempt{++last_attempt_, {1, TaskKind::kMap, number}, worker};
    timeline_.OnStart(attempt, false, "input.txt");
    return attempt;
  }

  Attempt RunMap(uint32_t number, const std::vector<uint64_t>& partition_bytes = {}) {
    const Attempt attempt = StartMap(number, 1 + number % 3);
    proto::TaskResult result;
    result.mutable_tally()->set_input_records(2);
    result.mutable_partition_bytes()->Add(partition_bytes.begin(), partition_bytes.end());
    timeline_.OnCommit(attempt, result);
    return attempt;
  }

  void FailMap(uint32_t number, const std::string& log) {
    const Attempt attempt = StartMap(number);
    proto::TaskResult result;
    result.mutable_problem()->set_message("it crashed");
    result.set_log(log);
    timeline_.OnResult(attempt.id, result);
    timeline_.OnSetback(attempt.id, Cause::kFailed);
  }

  Timeline timeline_;
  AttemptId last_attempt_ = 0;
};

TEST_F(TimelineTest, CountsTheBytesOfAMapThatRanAgainOnce) {
  timeline_.OnPlanned(2, 2);
  timeline_.OnSetback(RunMap(0, {1, 20}).id, Cause::kWorkerLost);
  RunMap(1, {300, 4000});
  RunMap(0, {1, 20});
  const proto::Timeline seen = timeline_.Snapshot(true);
  EXPECT_THAT(seen.shuffle().cells(), ElementsAre(1, 20, 300, 4000));
  EXPECT_THAT(seen.shuffle().partitions(), ElementsAre(301, 4020));
  EXPECT_EQ(seen.attempts(0).outcome(), Entry::OUTPUT_LOST);
  EXPECT_EQ(seen.attempts(2).earlier(), 1);
}

TEST_F(TimelineTest, CountsTheRowsOfAMapThatRanAgainOnceInThePlan) {
  proto::TaskResult described;
  described.add_operators()->set_action("Read");
  const Attempt planning{++last_attempt_, {1, TaskKind::kPlan, 0}, 1};
  timeline_.OnStart(planning, false, "");
  timeline_.OnPlanned(2, 1);
  timeline_.OnCommit(planning, described);
  timeline_.OnSetback(RunMap(0).id, Cause::kWorkerLost);
  RunMap(1);
  RunMap(0);
  EXPECT_EQ(timeline_.Snapshot(true).plans(0).operators(0).rows_in(), 4);
}

TEST_F(TimelineTest, ForgetsWhichAttemptFailedAJobThatStartsAgain) {
  timeline_.OnPlanned(2, 1);
  FailMap(0, "");
  FailMap(1, "");
  timeline_.OnJobFailedBy(1);
  EXPECT_TRUE(timeline_.Snapshot(true).attempts(0).failed_job());
  EXPECT_FALSE(timeline_.Snapshot(true).attempts(1).failed_job());
  timeline_.BeginStep(0);
  EXPECT_FALSE(timeline_.Snapshot(true).attempts(0).failed_job());
}

TEST_F(TimelineTest, BandsALargeShuffleAndLosesNoByte) {
  timeline_.OnPlanned(65, 33);
  for (uint32_t map = 0; map < 65; ++map) RunMap(map, std::vector<uint64_t>(33, 1));
  const proto::Timeline::Shuffle shuffle = timeline_.Snapshot(true).shuffle();
  ASSERT_EQ(shuffle.cells_size(), 22 * 17);
  EXPECT_EQ(shuffle.cells(0), 3 * 2);
  EXPECT_EQ(shuffle.cells(22 * 17 - 1), 2 * 1);
  EXPECT_THAT(shuffle.partitions(), testing::Each(65));
}

TEST_F(TimelineTest, EndsTheAttemptsOfAJobThatEnded) {
  timeline_.OnPlanned(1, 1);
  StartMap(0);
  EXPECT_EQ(timeline_.Snapshot(false).attempts(0).outcome(), Entry::RUNNING);
  EXPECT_EQ(timeline_.Snapshot(true).attempts(0).outcome(), Entry::JOB_ENDED);
}

TEST_F(TimelineTest, MergesAHugeJobsTasksButKeepsALateFailure) {
  constexpr uint32_t kMaps = 2 * Timeline::kMostDetailed;
  timeline_.OnPlanned(kMaps, 0);
  for (uint32_t map = 0; map < kMaps; ++map) {
    if (map == kMaps - 100) FailMap(map, "late trouble");
    RunMap(map);
  }
  const proto::Timeline seen = timeline_.Snapshot(true);
  EXPECT_LT(seen.attempts_size(), Timeline::kMostDetailed + 10);
  uint64_t attempts = 0;
  uint64_t records = 0;
  std::string logs;
  for (const Entry& entry : seen.attempts()) {
    attempts += 1 + entry.merged();
    records += entry.input_records();
    logs += entry.log();
  }
  EXPECT_EQ(attempts, kMaps + 1);
  EXPECT_EQ(records, 2 * kMaps);
  EXPECT_EQ(logs, "late trouble");
}

TEST_F(TimelineTest, StaysBoundedWhenEveryAttemptFails) {
  constexpr uint32_t kMaps = Timeline::kMostEntries + 500;
  const std::string log(64 << 10, 'x');
  timeline_.OnPlanned(kMaps, 0);
  for (uint32_t map = 0; map < kMaps; ++map) {
    FailMap(map, log);
    timeline_.AddIncident(Timeline::Incident::OTHER, 1, log);
  }
  const proto::Timeline seen = timeline_.Snapshot(true);
  EXPECT_EQ(seen.omitted_attempts(), 500);
  EXPECT_EQ(seen.omitted_incidents(), kMaps - Timeline::kMostIncidents);
  EXPECT_LT(seen.ByteSizeLong(), 3 << 20);
}

TEST_F(TimelineTest, ItsFileRefusesEveryFlippedByteAndEveryTruncation) {
  const fs::path path = folder_ / "job-1.timeline";
  EXPECT_EQ(ReadTimelineFile(path), "");
  WriteTimelineFile(path, "payload");
  EXPECT_EQ(ReadTimelineFile(path), "payload");
  const std::string whole = ReadFile(path);
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string flipped = whole;
    flipped[at] ^= 2;
    const bool in_version = at >= 8 && at < 12;
    EXPECT_THAT(Refusal([&] { ReadTimelineFile(Store(path, flipped)); }),
                HasSubstr(in_version ? "has format version" : "is damaged"));
    EXPECT_THAT(Refusal([&] { ReadTimelineFile(Store(path, whole.substr(0, at))); }),
                HasSubstr("is damaged"));
  }
}

}  // namespace
}  // namespace faro::test
