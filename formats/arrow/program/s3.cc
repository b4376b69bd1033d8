#include "formats/arrow/program/s3.h"

#include <aws/core/utils/stream/PreallocatedStreamBuf.h>
#include <aws/s3/model/AbortMultipartUploadRequest.h>
#include <aws/s3/model/CompleteMultipartUploadRequest.h>
#include <aws/s3/model/CreateMultipartUploadRequest.h>
#include <aws/s3/model/DeleteObjectRequest.h>
#include <aws/s3/model/GetObjectRequest.h>
#include <aws/s3/model/HeadObjectRequest.h>
#include <aws/s3/model/ListMultipartUploadsRequest.h>
#include <aws/s3/model/ListObjectsV2Request.h>
#include <aws/s3/model/PutObjectRequest.h>
#include <aws/s3/model/UploadPartRequest.h>

#include <atomic>
#include <fstream>
#include <future>

#include "common/files/object_url.h"
#include "formats/arrow/program/s3_client.h"

namespace faro::arrow_program::s3 {
namespace {

namespace model = Aws::S3::Model;

constexpr const char* kMarkName = "faro-upload";
constexpr const char* kContentType = "application/octet-stream";
constexpr size_t kRequestsAtOnce = 16;
constexpr int kNotFound = 404;
constexpr int kConditionFailed = 412;

template <class Request>
Request About(const std::string& url) {
  Request request;
  request.SetBucket(std::string(BucketOf(url)));
  if constexpr (requires { request.SetPrefix(url); }) {
    request.SetPrefix(std::string(KeyOf(url)));
  } else {
    request.SetKey(std::string(KeyOf(url)));
  }
  return request;
}

auto ResultOf(auto outcome, std::string_view verb, const std::string& url) {
  if (!outcome.IsSuccess()) throw Refusal(outcome.GetError(), verb, url);
  return outcome.GetResultWithOwnership();
}

bool FailedWith(const auto& outcome, int status) {
  return !outcome.IsSuccess() && static_cast<int>(outcome.GetError().GetResponseCode()) == status;
}

// Calls `work` with each number below `count`.
void InParallel(size_t count, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  const auto take_turns = [&] {
    for (size_t i = next++; i < count; i = next++) work(i);
  };
  std::vector<std::future<void>> others;
  for (size_t i = 1; i < std::min(count, kRequestsAtOnce); ++i)
    others.push_back(std::async(std::launch::async, take_turns));
  take_turns();
  for (std::future<void>& other : others) other.get();
}

std::string UrlIn(const std::string& url, const std::string& key) {
  const std::string_view bucket = BucketOf(url);
  return std::string(url.data(), bucket.data() + bucket.size()) + '/' + key;
}

std::optional<model::HeadObjectResult> Head(const std::string& url) {
  auto outcome = Client().HeadObject(About<model::HeadObjectRequest>(url));
  if (FailedWith(outcome, kNotFound)) return std::nullopt;
  return ResultOf(std::move(outcome), "read", url);
}

std::string CompleteUpload(const objects::Upload& upload) {
  model::CompletedMultipartUpload parts;
  for (int number = 0; const std::string& etag : upload.part_etags)
    parts.AddParts(model::CompletedPart().WithPartNumber(++number).WithETag(etag));
  auto outcome =
      Client().CompleteMultipartUpload(About<model::CompleteMultipartUploadRequest>(upload.url)
                                           .WithUploadId(upload.id)
                                           .WithMultipartUpload(parts));
  if (!FailedWith(outcome, kNotFound))
    return ResultOf(std::move(outcome), "commit", upload.url).GetETag();
  // An earlier request may have completed it.
  const auto found = Head(upload.url);
  const bool is_ours = found && found->GetMetadata().contains(kMarkName) &&
                       found->GetMetadata().at(kMarkName) == upload.mark;
  return is_ours ? found->GetETag() : "";
}

}  // namespace

// A listing, since the reply to a HEAD has no words. Credentials may be good and not allow one.
void Reach(const std::string& url) {
  const Impatience impatience;
  auto outcome = Client().ListObjectsV2(About<model::ListObjectsV2Request>(url).WithMaxKeys(1));
  if (!outcome.IsSuccess() && outcome.GetError().GetExceptionName() != "AccessDenied")
    throw Refusal(outcome.GetError(), "reach", url);
}

std::vector<objects::Object> Find(const std::vector<std::string>& urls) {
  std::vector<objects::Object> found(urls.size());
  InParallel(urls.size(), [&](size_t i) {
    found[i].url = urls[i];
    if (const auto head = Head(urls[i]))
      found[i] = {urls[i], static_cast<uint64_t>(head->GetContentLength()), head->GetETag()};
  });
  return found;
}

objects::Page List(const objects::Listing& listing) {
  auto request = About<model::ListObjectsV2Request>(listing.prefix);
  if (!listing.token.empty()) request.SetContinuationToken(listing.token);
  const auto result = ResultOf(Client().ListObjectsV2(request), "list", listing.prefix);
  objects::Page page{{}, result.GetIsTruncated() ? result.GetNextContinuationToken() : ""};
  for (const model::Object& object : result.GetContents()) {
    page.objects.push_back({UrlIn(listing.prefix, object.GetKey()),
                            static_cast<uint64_t>(object.GetSize()), object.GetETag()});
  }
  return page;
}

void Get(const objects::Range& range, char* bytes) {
  const std::string& url = range.object.url;
  auto outcome = Client().GetObject(About<model::GetObjectRequest>(url)
                                        .WithIfMatch(range.object.etag)
                                        .WithRange("bytes=" + std::to_string(range.offset) + '-' +
                                                   std::to_string(range.offset + range.size - 1)));
  if (const bool is_gone = FailedWith(outcome, kNotFound);
      is_gone || FailedWith(outcome, kConditionFailed)) {
    throw FatalError("the input " + url + (is_gone ? " vanished" : " changed") + " during the job",
                     "run the job again once nothing is writing to it");
  }
  const auto result = ResultOf(std::move(outcome), "read", url);
  const auto size = static_cast<std::streamsize>(range.size);
  if (result.GetContentLength() != size || !result.GetBody().read(bytes, size))
    throw TransientError("cannot read " + url + ": the store sent other bytes than were asked for");
}

std::string Put(const objects::Writing& writing) {
  auto request = About<model::PutObjectRequest>(writing.url);
  request.SetContentType(kContentType);
  request.SetBody(std::make_shared<std::stringstream>(writing.bytes));
  if (writing.is_conditional && writing.replaced_etag.empty()) request.SetIfNoneMatch("*");
  if (!writing.replaced_etag.empty()) request.SetIfMatch(writing.replaced_etag);
  auto outcome = Client().PutObject(request);
  if (FailedWith(outcome, kConditionFailed) ||
      (!writing.replaced_etag.empty() && FailedWith(outcome, kNotFound)))
    return {};
  return ResultOf(std::move(outcome), "write", writing.url).GetETag();
}

void Remove(const std::vector<std::string>& urls) {
  InParallel(urls.size(), [&](size_t i) {
    ResultOf(Client().DeleteObject(About<model::DeleteObjectRequest>(urls[i])), "remove", urls[i]);
  });
}

std::string BeginUpload(const objects::Upload& upload) {
  auto request = About<model::CreateMultipartUploadRequest>(upload.url);
  request.WithContentType(kContentType).AddMetadata(kMarkName, upload.mark);
  return ResultOf(Client().CreateMultipartUpload(request), "write", upload.url).GetUploadId();
}

std::string SendPart(const objects::Part& part) {
  std::vector<unsigned char> bytes(part.size);
  const auto size = static_cast<std::streamsize>(part.size);
  std::ifstream file(part.file, std::ios::binary);
  if (!file.seekg(static_cast<std::streamoff>(part.offset))
           .read(reinterpret_cast<char*>(bytes.data()), size))
    throw SystemError(errno, "cannot read " + part.file);
  Aws::Utils::Stream::PreallocatedStreamBuf body(bytes.data(), bytes.size());
  auto request = About<model::UploadPartRequest>(part.url);
  request.WithUploadId(part.upload_id)
      .WithPartNumber(static_cast<int>(part.number))
      .WithContentLength(size)
      .SetBody(std::make_shared<std::iostream>(&body));
  return ResultOf(Client().UploadPart(request), "write", part.url).GetETag();
}

std::vector<std::string> CompleteUploads(const std::vector<objects::Upload>& uploads) {
  std::vector<std::string> etags(uploads.size());
  InParallel(uploads.size(), [&](size_t i) { etags[i] = CompleteUpload(uploads[i]); });
  return etags;
}

void AbortUploads(const std::string& url) {
  std::vector<objects::Upload> uploads;
  auto request = About<model::ListMultipartUploadsRequest>(url);
  for (bool has_more = true; has_more;) {
    const auto page = ResultOf(Client().ListMultipartUploads(request), "list the uploads to", url);
    for (const model::MultipartUpload& upload : page.GetUploads()) {
      const std::string target = UrlIn(url, upload.GetKey());
      if (target == url || target.starts_with(url + '/'))
        uploads.push_back({.url = target, .id = upload.GetUploadId()});
    }
    has_more = page.GetIsTruncated();
    request.WithKeyMarker(page.GetNextKeyMarker()).SetUploadIdMarker(page.GetNextUploadIdMarker());
  }
  InParallel(uploads.size(), [&](size_t i) {
    auto outcome = Client().AbortMultipartUpload(
        About<model::AbortMultipartUploadRequest>(uploads[i].url).WithUploadId(uploads[i].id));
    if (!FailedWith(outcome, kNotFound))
      ResultOf(std::move(outcome), "abort an upload to", uploads[i].url);
  });
}

}  // namespace faro::arrow_program::s3
