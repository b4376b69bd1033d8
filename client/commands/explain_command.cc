#include <algorithm>

#include "client/commands/commands.h"
#include "client/explain/explain.h"
#include "client/options/format_options.h"
#include "client/options/job_options.h"
#include "client/session/cluster_choice.h"

namespace faro {

Command ExplainCommand() {
  OptionGroup job = JobChoiceOptions();
  *std::ranges::find(job.options, "--output", &Option::name) = {
      "--output", "DIR", "Is left alone, so that a line for faro run works as it is"};
  return {.name = "explain",
          .summary = "Run a job on a small input, and show what each stage did to each record",
          .examples =
              "  faro explain max-temp --input weather.txt\n"
              "  faro explain my_job.cc --input big.txt --limit 20 --key 1995 --comparisons",
          .options = {job, explain::Options(), InputOptions(), OutputOptions(), ExecutionOptions(),
                      ClusterChoice::Options(), ReportOptions()},
          .run = [](const Arguments& arguments) {
            return explain::Explain(JobSpecFrom(arguments), arguments);
          }};
}

}  // namespace faro
