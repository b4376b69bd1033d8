#include "formats/objects/object_store.h"

#include <fmt/format.h>

#include <random>

#include "common/errors/stated_limits.h"
#include "formats/arrow/arrow_link.h"

namespace faro::objects {
namespace {

using arrow_protocol::Code;

// S3 takes up to 10,000 parts, of at least 5 MiB but for the last.
constexpr uint64_t kMostParts = 10'000;
constexpr uint64_t kUsualPartSize = 8 * kMiB;

template <class Reply = std::string>
Reply Ask(Code code, const auto& request) {
  return raw::Decode<Reply>(ArrowLink().Call(code, raw::Encode(request)));
}

}  // namespace

void Reach(const std::string& url) { Ask(Code::kReach, url); }

std::vector<Object> FindAll(const std::vector<std::string>& urls) {
  return urls.empty() ? std::vector<Object>() : Ask<std::vector<Object>>(Code::kFind, urls);
}

Object Find(const std::string& url) { return FindAll({url}).at(0); }

void List(const std::string& prefix, const std::function<void(const Object&)>& visit) {
  Page page;
  do {
    page = Ask<Page>(Code::kList, Listing{prefix, page.next_token});
    for (const Object& object : page.objects) {
      if (!object.url.ends_with('/') && !object.url.ends_with("_$folder$")) visit(object);
    }
  } while (!page.next_token.empty());
}

std::string Get(const Range& range) {
  return std::string(ArrowLink().Call(Code::kGet, raw::Encode(range)));
}

std::string Put(const Writing& writing) { return Ask(Code::kPut, writing); }

void Remove(const std::vector<std::string>& urls) { Ask(Code::kRemove, urls); }

Upload Send(const fs::path& file, const std::string& url, const std::function<void()>& on_part) {
  std::random_device random;
  Upload upload{url, fmt::format("{:08x}{:08x}", random(), random())};
  upload.id = Ask(Code::kBeginUpload, upload);
  const uint64_t size = File::Open(file).Size();
  const uint64_t part_size = std::max(kUsualPartSize, size / kMostParts + 1);
  for (uint64_t offset = 0; offset < size || offset == 0; offset += part_size) {
    const auto number = static_cast<uint32_t>(upload.part_etags.size() + 1);
    upload.part_etags.push_back(Ask(Code::kSendPart, Part{url, upload.id, number, file, offset,
                                                          std::min(part_size, size - offset)}));
    on_part();
  }
  return upload;
}

std::vector<std::string> Complete(const std::vector<Upload>& uploads) {
  return Ask<std::vector<std::string>>(Code::kCompleteUploads, uploads);
}

void AbortUploads(const std::string& url) { Ask(Code::kAbortUploads, url); }

std::vector<Variable> Access() { return Ask<std::vector<Variable>>(Code::kAccess, std::string()); }

void Disconnect() { ArrowLink::EndIdle(); }

}  // namespace faro::objects
