// The subcommands of `faro`. Each has a file of its own.
#pragma once

#include "client/options/command.h"

namespace faro {

Command RunCommand();
Command ClusterCommand();
Command SubmitCommand();
Command JobCommand();
Command ExplainCommand();
Command StreamingCommand();
Command GroupCommand();
Command SchemaCommand();
Command SimulateCommand();
Command CheckCommand();
Command CheckStreamingCommand();
Command NewCommand();

}  // namespace faro
