// The calls of formats/objects/object_store.h. They use the AWS library that Arrow's own S3 file
// system is built on, since that can neither pin a version nor leave an upload for another process.
#pragma once

#include "formats/objects/messages.h"

namespace faro::arrow_program::s3 {

void Reach(const std::string& url);
std::vector<objects::Object> Find(const std::vector<std::string>& urls);
objects::Page List(const objects::Listing& listing);
void Get(const objects::Range& range, char* bytes);
std::string Put(const objects::Writing& writing);
void Remove(const std::vector<std::string>& urls);
std::vector<std::string> BeginUploads(const std::vector<objects::Upload>& uploads);
std::string SendPart(const objects::Part& part);
std::vector<std::string> CompleteUploads(const std::vector<objects::Upload>& uploads);
std::vector<objects::Upload> ListUploads(const std::string& url);
void AbortUploads(const std::vector<objects::Upload>& uploads);
std::vector<objects::Variable> Access();

}  // namespace faro::arrow_program::s3
