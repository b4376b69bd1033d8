// The place of a job's output: whether the job may write there, and the one move that does.
#pragma once

#include "master/storage/input_listing.h"

namespace faro {

inline constexpr std::string_view kSuccessMarker = "_SUCCESS";

// part-00000, part-r-00000 or part-2-m-00000, perhaps with a format's suffix and a codec's.
bool IsPartName(std::string_view name);

Error ExistingOutputError(const std::string& output, const proto::Destination& destination);
Error ForeignFileError(const std::string& output, const std::string& name,
                       std::string_view flag = "--overwrite");

inline bool KeepsOtherPartitions(const proto::Destination& destination) {
  return destination.partitions() == proto::REPLACES_ITS_OWN;
}

// As FileSystem::InspectDestination.
proto::Destination InspectLocalDestination(const proto::JobSpec& spec, const InputFiles& inputs);

// Tries, within a private folder beside it, the move that is to replace a folder. Throws Error.
void ExpectExchange(const fs::path& private_folder, const proto::Destination& destination);

// The one step in which the output appears. What it replaces may be left at `output`. Throws Error.
void RenameIntoPlace(const fs::path& output, const proto::Destination& destination);

}  // namespace faro
