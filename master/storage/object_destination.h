// An output on S3: whether a job may write there, and the commit, which no rename can do.
// Everything here throws Error.
#pragma once

#include "common/protocol/input_file.h"

namespace faro {

// As FileSystem::InspectDestination.
proto::Destination InspectObjectDestination(const proto::JobSpec& spec, const InputFiles& inputs);

// Nothing is there, or else only what --overwrite may replace, or what the commit's partitions may.
void ExpectRoomForObjects(const proto::Destination& destination,
                          const proto::ObjectCommit& commit = {});

// The URL of the hidden folder beside an output.
std::string ObjectStageOf(const std::string& output);

// The record of a commit, in that folder. One that has begun is there for the next job to finish.
void SaveCommit(const std::string& output, proto::ObjectCommit& commit,
                proto::ObjectCommit::State state);
std::optional<proto::ObjectCommit> FindCommit(const std::string& output);
void ForgetCommit(const std::string& output);

// Removes `_SUCCESS`, completes the uploads, removes older parts, and writes `_SUCCESS`. It may be
// repeated from any point. Returns false, with no `_SUCCESS`, if an upload has been aborted.
bool CarryOut(const std::string& output, proto::ObjectCommit& commit);

}  // namespace faro
