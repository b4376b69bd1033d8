// A story for people, and for programs.
#pragma once

#include "client/explain/story.h"
#include "proto/job.pb.h"

namespace faro::explain {

// Colour only repeats what the words say.
std::string AsText(const Stories& stories, const proto::JobStatus& status, bool colour);

// One line: the fields of `faro run --json`, and the story's. They are part of Faro's public
// surface.
std::string AsJson(const Stories& stories, const proto::JobStatus& status);

// The same for the job page, with key bytes, and with only the start of a stage that is long.
std::string AsPageJson(const Stories& stories, const proto::JobStatus& status);

}  // namespace faro::explain
