// Tells the user how a job ended.
#pragma once

#include <string>

#include "proto/cluster.pb.h"

namespace faro {

struct ReportStyle {
  bool json = false;
  bool quiet = false;    // Only warnings and errors.
  bool verbose = false;  // The job's log too, as it grows.
  bool zero_counters = false;
  bool silent_start = false;  // In a pipe, show no progress for the first second.
  // For the Python package: progress and what tasks print go to stdout, as lines of JSON.
  bool events = false;
  int warnings_shown = 0;  // The first ones, which were printed before the job.
};

// The warnings, and then the summary or the error, of a job that has ended.
std::string DescribeResult(const proto::JobStatus& status, const ReportStyle& style);

int ExitStatusOf(const proto::JobStatus& status);

// Prints that on stderr, and the JSON on stdout. Returns the exit status.
int ReportResult(const proto::JobStatus& status, const ReportStyle& style);

std::string StateName(proto::JobStatus::State state);
std::string DescribeIncidents(const proto::JobStatus& status);
std::string DescribeOmission(const proto::Printed& printed);
std::string DescribeProblem(const proto::Problem& problem);
std::string DescribeWarning(const proto::Warning& warning);

// One line of JSON. Bytes that are not UTF-8 become U+FFFD.
std::string AsJson(const proto::JobStatus& status);
std::string AsJson(const proto::JobList& list);
std::string AsJson(const proto::ClusterStatus& cluster);

// The same for ReportStyle::events. Bytes that have to arrive whole are in hexadecimal.
std::string AsEvent(const proto::JobStatus& status);
std::string AsEvent(const proto::Printed& printed);

// The same for the job page, which alone reads these.
std::string AsJson(const proto::JobView& view);
std::string AsJson(const proto::ClusterStatus& cluster, const proto::JobList& list);

// A reader that has left is no error. A result that cannot be written to stdout throws one.
void PrintToStdout(std::string_view text);
void PrintToStderr(std::string_view text);

}  // namespace faro
