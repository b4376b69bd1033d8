// How a job counts and tells of what its cluster did, whether that is real or simulated.
#pragma once

#include <string>
#include <vector>

#include "master/scheduler/events.h"

namespace faro {

// "map task 3", with its step in a job of several. Steps count from 0.
std::string NameOfTask(const TaskId& task, uint32_t step, uint32_t steps);
std::string OnWorker(const std::string& task, WorkerId worker);

// The counters that each of these adds one to.
std::vector<std::string> CountersOf(const action::Start& start);
std::vector<std::string> CountersOf(const action::Retry& retry);
std::vector<std::string> CountersOf(const action::FailJob& fail);

// Empty if only the attempt itself can say.
std::string DescribeCause(Cause cause);

std::string DescribeBackup(const std::string& task, WorkerId worker);
std::string DescribeOutrun(const std::string& attempt);
std::string DescribeRetry(const std::string& attempt, const std::string& why);
std::string DescribeLoss(WorkerId worker, const std::string& how);
std::string DescribeLostMaps(WorkerId worker, uint64_t maps);
std::string DescribeSetAside(WorkerId worker);

}  // namespace faro
