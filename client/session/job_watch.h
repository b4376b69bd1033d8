// Follows a job on a master to its end.
#pragma once

#include <csignal>
#include <functional>

#include "client/page/report_file.h"
#include "client/report/report.h"
#include "client/session/master_link.h"
#include "common/connections/interrupts.h"

namespace faro {

using OnProgress = std::function<void(const proto::JobStatus&)>;

proto::Request SubmitRequest(const proto::JobSpec& spec, const ReportStyle& style);
proto::Request WatchRequest(JobId job, const ReportStyle& style);

// Sends either request, shows the job's progress, and returns its last status. An interrupt kills a
// job that this request submitted. Throws Error if the request is refused, or the master dies.
proto::JobStatus Follow(Channel& master, const proto::Request& request, const ReportStyle& style,
                        Interrupts& interrupts, const OnProgress& on_progress = {});

}  // namespace faro
