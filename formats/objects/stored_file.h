// Opens a file that is on a disk or on S3. Everything here throws Error.
#pragma once

#include "common/files/file.h"
#include "formats/objects/messages.h"

namespace faro {

// From now on this process reads that version of the object, or fails.
void PinObject(objects::Object object);

// The version that is pinned, or else the present one. For a file on a disk, only its path.
objects::Object StoredVersion(const std::string& path);

File OpenStored(const objects::Object& version);
inline File OpenStored(const std::string& path) { return OpenStored(StoredVersion(path)); }

}  // namespace faro
