#include "formats/arrow/program/s3.h"

#include <aws/core/utils/HashingUtils.h>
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
constexpr int kBadRequest = 400;
constexpr int kNotFound = 404;
constexpr int kConditionFailed = 412;

std::string Md5Of(const std::string& bytes) {
  using Aws::Utils::HashingUtils;
  return HashingUtils::Base64Encode(HashingUtils::CalculateMD5(bytes));
}

// Each kind of request gets what it can carry.
void AddEncryption(const Encryption& encryption, auto& request) {
  if constexpr (requires { request.SetSSEKMSKeyId(""); }) {
    if (!encryption.algorithm.empty()) {
      request.SetServerSideEncryption(
          model::ServerSideEncryptionMapper::GetServerSideEncryptionForName(encryption.algorithm));
    }
    if (!encryption.kms_key.empty()) request.SetSSEKMSKeyId(encryption.kms_key);
    if (!encryption.kms_context.empty()) request.SetSSEKMSEncryptionContext(encryption.kms_context);
  }
  if constexpr (requires { request.SetSSECustomerKey(""); }) {
    if (encryption.customer_key.empty()) return;
    const auto key = Aws::Utils::HashingUtils::Base64Decode(encryption.customer_key);
    request.WithSSECustomerAlgorithm("AES256")
        .WithSSECustomerKey(encryption.customer_key)
        .SetSSECustomerKeyMD5(
            Md5Of({reinterpret_cast<const char*>(key.GetUnderlyingData()), key.GetLength()}));
  }
}

template <class Request>
Request About(const std::string& url) {
  Request request;
  AddEncryption(Bucket::At(url).ServerEncryption(), request);
  request.SetBucket(std::string(BucketOf(url)));
  if constexpr (requires { request.SetPrefix(url); }) {
    request.SetPrefix(std::string(KeyOf(url)));
  } else {
    request.SetKey(std::string(KeyOf(url)));
  }
  return request;
}

using Client = Aws::S3::S3Client;

template <class Outcome, class Request>
Outcome Send(Outcome (Client::*call)(const Request&) const, const Request& request) {
  return Bucket::At("s3://" + request.GetBucket()).Send([&](const Client& client) {
    if (const auto body = request.GetBody()) {
      body->clear();
      body->seekg(0);
    }
    return (client.*call)(request);
  });
}

// A bucket with Object Lock takes no body without a checksum.
void SetBody(std::string bytes, auto& request) {
  request.SetContentMD5(Md5Of(bytes));
  request.SetContentLength(std::ssize(bytes));
  request.SetBody(std::make_shared<std::stringstream>(std::move(bytes)));
}

auto ResultOf(auto outcome, std::string_view verb, const std::string& url) {
  if (!outcome.IsSuccess()) throw Bucket::At(url).Refusal(outcome.GetError(), verb, url);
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

// Up to its last slash. S3 Express takes no other prefix.
std::string FolderOf(const std::string& url) {
  const std::string_view key = KeyOf(url);
  return UrlIn(url, std::string(key.substr(0, key.rfind('/') + 1)));
}

std::optional<model::HeadObjectResult> Head(const std::string& url) {
  auto outcome = Send(&Client::HeadObject, About<model::HeadObjectRequest>(url));
  if (FailedWith(outcome, kNotFound)) return std::nullopt;
  return ResultOf(std::move(outcome), "read", url);
}

std::string CompleteUpload(const objects::Upload& upload) {
  model::CompletedMultipartUpload parts;
  for (int number = 0; const std::string& etag : upload.part_etags)
    parts.AddParts(model::CompletedPart().WithPartNumber(++number).WithETag(etag));
  auto outcome = Send(&Client::CompleteMultipartUpload,
                      About<model::CompleteMultipartUploadRequest>(upload.url)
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
  auto outcome = Send(&Client::ListObjectsV2,
                      About<model::ListObjectsV2Request>(FolderOf(url)).WithMaxKeys(1));
  if (!outcome.IsSuccess() && outcome.GetError().GetExceptionName() != "AccessDenied")
    throw Bucket::At(url).Refusal(outcome.GetError(), "reach", url);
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
  auto outcome = Send(&Client::ListObjectsV2, request);
  if (FailedWith(outcome, kBadRequest)) {
    request.SetPrefix(std::string(KeyOf(FolderOf(listing.prefix))));
    outcome = Send(&Client::ListObjectsV2, request);
  }
  const auto result = ResultOf(std::move(outcome), "list", listing.prefix);
  objects::Page page{{}, result.GetIsTruncated() ? result.GetNextContinuationToken() : ""};
  for (const model::Object& object : result.GetContents()) {
    if (!object.GetKey().starts_with(KeyOf(listing.prefix))) continue;
    page.objects.push_back({UrlIn(listing.prefix, object.GetKey()),
                            static_cast<uint64_t>(object.GetSize()), object.GetETag()});
  }
  return page;
}

void Get(const objects::Range& range, char* bytes) {
  const std::string& url = range.object.url;
  auto outcome =
      Send(&Client::GetObject, About<model::GetObjectRequest>(url)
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
  SetBody(writing.bytes, request);
  if (writing.is_conditional && writing.replaced_etag.empty()) request.SetIfNoneMatch("*");
  if (!writing.replaced_etag.empty()) request.SetIfMatch(writing.replaced_etag);
  auto outcome = Send(&Client::PutObject, request);
  if (FailedWith(outcome, kConditionFailed) ||
      (!writing.replaced_etag.empty() && FailedWith(outcome, kNotFound)))
    return {};
  return ResultOf(std::move(outcome), "write", writing.url).GetETag();
}

void Remove(const std::vector<std::string>& urls) {
  InParallel(urls.size(), [&](size_t i) {
    ResultOf(Send(&Client::DeleteObject, About<model::DeleteObjectRequest>(urls[i])), "remove",
             urls[i]);
  });
}

std::vector<std::string> BeginUploads(const std::vector<objects::Upload>& uploads) {
  std::vector<std::string> ids(uploads.size());
  InParallel(uploads.size(), [&](size_t i) {
    const objects::Upload& upload = uploads[i];
    auto request = About<model::CreateMultipartUploadRequest>(upload.url);
    request.WithContentType(kContentType).AddMetadata(kMarkName, upload.mark);
    ids[i] =
        ResultOf(Send(&Client::CreateMultipartUpload, request), "write", upload.url).GetUploadId();
  });
  return ids;
}

std::string SendPart(const objects::Part& part) {
  std::string bytes(part.size, '\0');
  std::ifstream file(part.file, std::ios::binary);
  if (!file.seekg(static_cast<std::streamoff>(part.offset)).read(bytes.data(), std::ssize(bytes)))
    throw SystemError(errno, "cannot read " + part.file);
  auto request = About<model::UploadPartRequest>(part.url);
  request.WithUploadId(part.upload_id).SetPartNumber(static_cast<int>(part.number));
  SetBody(std::move(bytes), request);
  return ResultOf(Send(&Client::UploadPart, request), "write", part.url).GetETag();
}

std::vector<std::string> CompleteUploads(const std::vector<objects::Upload>& uploads) {
  std::vector<std::string> etags(uploads.size());
  InParallel(uploads.size(), [&](size_t i) { etags[i] = CompleteUpload(uploads[i]); });
  return etags;
}

std::vector<objects::Upload> ListUploads(const std::string& url) {
  std::vector<objects::Upload> uploads;
  auto request = About<model::ListMultipartUploadsRequest>(FolderOf(url));
  for (bool has_more = true; has_more;) {
    const auto page =
        ResultOf(Send(&Client::ListMultipartUploads, request), "list the uploads to", url);
    for (const model::MultipartUpload& upload : page.GetUploads()) {
      const std::string target = UrlIn(url, upload.GetKey());
      if (target == url || target.starts_with(url + '/'))
        uploads.push_back({.url = target, .id = upload.GetUploadId()});
    }
    has_more = page.GetIsTruncated();
    request.SetKeyMarker(page.GetNextKeyMarker());
    // S3 Express has no such marker.
    if (const std::string& marker = page.GetNextUploadIdMarker(); !marker.empty())
      request.SetUploadIdMarker(marker);
  }
  return uploads;
}

void AbortUploads(const std::vector<objects::Upload>& uploads) {
  InParallel(uploads.size(), [&](size_t i) {
    auto outcome =
        Send(&Client::AbortMultipartUpload,
             About<model::AbortMultipartUploadRequest>(uploads[i].url).WithUploadId(uploads[i].id));
    if (!FailedWith(outcome, kNotFound))
      ResultOf(std::move(outcome), "abort an upload to", uploads[i].url);
  });
}

}  // namespace faro::arrow_program::s3
