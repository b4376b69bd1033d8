// S3, as this process's environment says to reach it. Everything here blocks, tries again for about
// a minute when the store is busy or out of reach, and throws Error.
#pragma once

#include <functional>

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

// Leaves the upload incomplete. `on_part` is called after each part.
Upload Send(const fs::path& file, const std::string& url, const std::function<void()>& on_part);

// Returns each one's ETag, or an empty one if it was aborted. It may be repeated.
std::vector<std::string> Complete(const std::vector<Upload>& uploads);

// Those that are incomplete, at that URL or in the folder that it names.
void AbortUploads(const std::string& url);

// The variables with which another host reaches S3 as this one does. Credentials that come of this
// host's own role are not among them. An empty value means that a variable is not to be set.
std::vector<Variable> Access();

// Ends what this thread has kept running for the next call.
void Disconnect();

}  // namespace faro::objects
