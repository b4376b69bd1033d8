#include "formats/objects/object_store.h"

#include <fmt/format.h>

#include <map>
#include <random>
#include <sstream>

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

// A note is this, and then the URL and the ID of each upload. Each ends in a zero byte.
constexpr const char* kNoteFormat = "faro-uploads 1";
constexpr const char* kNotesFolder = "/uploads/";

std::vector<Upload> UploadsIn(const Object& note) {
  std::istringstream fields(note.size == 0 ? "" : Get({note, 0, note.size}));
  std::vector<Upload> uploads;
  std::string format;
  std::getline(fields, format, '\0');
  for (Upload upload; format == kNoteFormat &&
                      std::getline(std::getline(fields, upload.url, '\0'), upload.id, '\0');)
    uploads.push_back(upload);
  return uploads;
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

std::vector<Upload> BeginUploads(const std::vector<std::string>& urls, const std::string& stage) {
  std::random_device random;
  const auto new_mark = [&] { return fmt::format("{:08x}{:08x}", random(), random()); };
  std::vector<Upload> uploads;
  uploads.reserve(urls.size());
  for (const std::string& url : urls) uploads.push_back({url, new_mark()});
  const auto ids = Ask<std::vector<std::string>>(Code::kBeginUploads, uploads);
  std::string note = std::string(kNoteFormat) + '\0';
  for (size_t i = 0; i < uploads.size(); ++i) {
    uploads[i].id = ids.at(i);
    note += uploads[i].url + '\0' + uploads[i].id + '\0';
  }
  Put({stage + kNotesFolder + new_mark(), note});
  return uploads;
}

void Send(const fs::path& file, Upload& upload, const Checkpoint& after_part) {
  const uint64_t size = File::Open(file).Size();
  const uint64_t part_size = std::max(kUsualPartSize, size / kMostParts + 1);
  for (uint64_t offset = 0; offset < size || offset == 0; offset += part_size) {
    const auto number = static_cast<uint32_t>(upload.part_etags.size() + 1);
    upload.part_etags.push_back(
        Ask(Code::kSendPart,
            Part{upload.url, upload.id, number, file, offset, std::min(part_size, size - offset)}));
    after_part();
  }
}

std::vector<std::string> Complete(const std::vector<Upload>& uploads) {
  return Ask<std::vector<std::string>>(Code::kCompleteUploads, uploads);
}

void AbortUploads(const std::string& stage, const std::string& output,
                  const std::set<std::string>& completed) {
  std::map<std::string, Upload> by_id;
  List(stage + kNotesFolder, [&](const Object& note) {
    for (const Upload& upload : UploadsIn(note)) by_id[upload.id] = upload;
  });
  // A process may have died between beginning its uploads and noting them. Those have no part.
  for (const std::string& url : {stage, output}) {
    if (!IsObjectUrl(url)) continue;
    for (const Upload& upload : Ask<std::vector<Upload>>(Code::kListUploads, url))
      by_id[upload.id] = upload;
  }
  std::vector<Upload> uploads;
  for (const auto& [id, upload] : by_id) {
    const bool is_ours = IsAtOrBelow(upload.url, stage) || IsAtOrBelow(upload.url, output);
    if (is_ours && !completed.contains(id)) uploads.push_back(upload);
  }
  Ask(Code::kAbortUploads, uploads);
}

std::vector<Variable> Access() { return Ask<std::vector<Variable>>(Code::kAccess, std::string()); }

void Disconnect() { ArrowLink::EndIdle(); }

}  // namespace faro::objects
