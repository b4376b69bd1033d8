#include "client/session/job_watch.h"

#include "client/report/progress.h"
#include "common/errors/error.h"
#include "proto/cluster.pb.h"

namespace faro {

proto::Request SubmitRequest(const proto::JobSpec& spec, const ReportStyle& style) {
  proto::Request request;
  *request.mutable_submit()->mutable_spec() = spec;
  request.mutable_submit()->set_with_log(style.verbose);
  return request;
}

proto::Request WatchRequest(JobId job, const ReportStyle& style) {
  proto::Request request;
  request.mutable_watch()->set_job(job);
  request.mutable_watch()->set_with_log(style.verbose);
  return request;
}

proto::JobStatus Follow(Channel& master, const proto::Request& request, const ReportStyle& style,
                        Interrupts& interrupts, const OnProgress& on_progress) {
  master.Send(request);
  ProgressDisplay display(style);
  for (;;) {
    if (interrupts.Await(master.Descriptor())) {
      proto::Request kill;
      kill.set_kill(0);
      master.Send(kill);
      continue;
    }
    const proto::Reply reply = ReceiveReply(master);
    if (reply.has_log()) display.Note(reply.log());
    if (reply.has_printed()) display.Show(reply.printed());
    if (!reply.has_status()) continue;
    const proto::JobStatus& status = reply.status();
    display.ShowNews(status);
    if (status.state() != proto::JobStatus::RUNNING) return status;
    display.Show(status);
    if (on_progress) on_progress(status);
  }
}

}  // namespace faro
