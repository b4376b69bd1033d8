// The rules for counters, warnings and skipped lines that hold both in a task and across a job.
#pragma once

#include "common/errors/error.h"
#include "proto/job.pb.h"
#include "proto/task.pb.h"

namespace faro {

using Warnings = google::protobuf::RepeatedPtrField<proto::Warning>;

inline constexpr std::string_view kSkippedRecordsCode = "skipped-records";

// That a job's status lists.
inline constexpr size_t kMostIncidents = 40;

// The codes of the contract checks' findings.
inline constexpr std::string_view kGroupNotAdjacent = "group-not-adjacent";
inline constexpr std::string_view kGroupSplit = "group-split";
inline constexpr std::string_view kComparatorInconsistent = "comparator-inconsistent";
inline constexpr std::string_view kPartitionerUnstable = "partitioner-unstable";
inline constexpr std::string_view kCombinerChangesKey = "combiner-changes-key";
inline constexpr std::string_view kCombinerInconsistent = "combiner-inconsistent";
inline constexpr std::string_view kSkew = "skew";

inline bool IsFinding(const proto::Warning& warning) { return !warning.fix().empty(); }
inline bool BreaksContract(const proto::Warning& warning) {
  return IsFinding(warning) && warning.code() != kSkew;
}

// Equal warnings share an entry, whose count starts at 0. Past a few different messages with one
// code, the rest share an entry too.
proto::Warning& FindOrAddWarning(Warnings& warnings, std::string_view code,
                                 std::string_view message);

// A failed task's problem, with the end of what it printed.
proto::Problem ProblemWithLog(const proto::TaskResult& result);

// Rewords the problem of a task that was killed for making no progress.
void BlameTimeout(uint64_t timeout_ms, proto::Problem& problem);

Error TooManyCounters(std::string_view name);

// A malformed line past the `allowed` number.
Error BadRecordError(std::string_view reason, uint64_t allowed);

// Counters overflow as in Hadoop.
inline int64_t WrappingSum(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
}

inline Error TooMuchShared() {
  return FatalError("what the step's tasks share is over the limit of 4 MiB",
                    "emit large results as records, and share only what every task needs");
}

}  // namespace faro
