// Inputs that tasks cannot read as they are. A task may run twice, so it needs a file.
#pragma once

#include "client/options/command.h"
#include "client/session/workspace.h"

namespace faro {

Option EncodingOption();

// With an empty label it is one of the job's own.
void AddInput(const std::string& path, const std::string& label, proto::JobSpec& spec);

// Puts copies in the workspace in place of the spec's streams, "-" among them, and with --encoding
// of all its files. It reads no stream if the output would be refused. `memory` is a worker's.
// Throws Error.
void CopyInputs(const Arguments& arguments, uint64_t memory, Workspace& workspace,
                proto::JobSpec& spec);

}  // namespace faro
