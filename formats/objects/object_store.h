// S3, as this process's environment says to reach it. Everything here blocks, tries again for about
// a minute when the store is busy or out of reach, and throws Error.
#pragma once

#include <functional>
#include <set>

#include "common/files/file.h"
#include "common/files/object_url.h"
#include "formats/objects/messages.h"

namespace faro::objects {

// Fails at once for a wrong endpoint, bucket or credentials.
void Reach(const std::string& url);

std::vector<Object> FindAll(const std::vector<std::string>& urls);
Object Find(const std::string& url);

// Visits each object whose URL starts so. It leaves out the marks that some tools make for folders.
void List(const std::string& prefix, const std::function<void(const Object&)>& visit);

// Fails if the object is no longer that one.
std::string Get(const Range& range);

// Returns the new ETag, or an empty one if the condition did not hold.
std::string Put(const Writing& writing);

void Remove(const std::vector<std::string>& urls);

// Begins an upload to each URL, and notes them all in the stage. Not every store can list uploads
// by their folder, so the note is how they are found again.
std::vector<Upload> BeginUploads(const std::vector<std::string>& urls, const std::string& stage);

// Sends the file's bytes, and leaves the upload incomplete.
void Send(const fs::path& file, Upload& upload, const Checkpoint& after_part);

// Returns each one's ETag, or an empty one if it was aborted. It may be repeated.
std::vector<std::string> Complete(const std::vector<Upload>& uploads);

// Aborts the incomplete uploads that are noted in the stage, or listed at or below it or `output`.
// Those with one of the `completed` IDs need no request.
void AbortUploads(const std::string& stage, const std::string& output,
                  const std::set<std::string>& completed);

// The variables with which another host reaches S3 as this one does. Credentials that come of this
// host's own role are not among them.
std::vector<Variable> Access();

// Ends what this thread has kept running for the next call.
void Disconnect();

}  // namespace faro::objects
