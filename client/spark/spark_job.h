// Runs a job on Spark. This process does what a master would, but for scheduling: it admits the
// job, plans it, adds up its tasks' reports and commits it.
#pragma once

#include "client/page/report_file.h"
#include "client/session/job_watch.h"
#include "client/spark/options.h"

namespace faro::spark {

// As Follow, and it collects the report. Of `size`, the workers only guide the default split size.
proto::JobStatus RunJob(const Target& target, proto::JobSpec spec, const proto::ClusterSize& size,
                        const ReportStyle& style, Interrupts& interrupts, ReportFile& report,
                        const OnProgress& on_progress);

}  // namespace faro::spark
