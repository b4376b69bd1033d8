#include "formats/objects/stored_file.h"

#include <mutex>
#include <unordered_map>

#include "common/errors/error.h"
#include "common/errors/stated_limits.h"
#include "formats/objects/object_store.h"

namespace faro {
namespace {

using objects::Object;

// A request costs as much as megabytes do. So blocks grow for as long as they are read in order.
class ObjectReader final : public File::Remote {
 public:
  explicit ObjectReader(Object object) : object_(std::move(object)) {}

  size_t ReadAt(uint64_t offset, std::span<char> buffer) override {
    size_t done = 0;
    while (done < buffer.size() && offset + done < Size()) {
      const uint64_t at = offset + done;
      if (at < start_ || at >= start_ + block_.size()) Fetch(at, buffer.size() - done);
      done += block_.copy(buffer.data() + done, buffer.size() - done, at - start_);
    }
    return done;
  }

  uint64_t Size() const override { return object_.size; }
  std::string Version() const override { return object_.url + ' ' + object_.etag; }

 private:
  static constexpr uint64_t kSmallestBlock = 128 * kKiB;
  static constexpr uint64_t kLargestBlock = 8 * kMiB;

  void Fetch(uint64_t at, uint64_t wanted) {
    const uint64_t grown = at == start_ + block_.size() ? 2 * block_.size() : 0;
    const uint64_t size = std::clamp(std::max(grown, wanted), kSmallestBlock, kLargestBlock);
    block_ = at == 0 ? Head() : objects::Get({object_, at, std::min(size, Size() - at)});
    start_ = at;
  }

  // A file is opened several times in a row to learn what it is.
  const std::string& Head() const {
    thread_local std::pair<std::string, std::string> last;
    if (last.first != Version())
      last = {Version(), objects::Get({object_, 0, std::min(kSmallestBlock, Size())})};
    return last.second;
  }

  Object object_;
  uint64_t start_ = 0;
  std::string block_;
};

std::mutex pins_mutex;
std::unordered_map<std::string, Object> pins;

}  // namespace

void PinObject(Object object) {
  const std::scoped_lock lock(pins_mutex);
  Object& pinned = pins[object.url];
  pinned = std::move(object);
}

Object StoredVersion(const std::string& path) {
  if (!IsObjectUrl(path)) return {path};
  if (const std::scoped_lock lock(pins_mutex); pins.contains(path)) return pins.at(path);
  Object found = objects::Find(path);
  if (found.etag.empty()) throw FatalError(path + " does not exist");
  return found;
}

File OpenStored(const Object& version) {
  return IsObjectUrl(version.url) ? File(version.url, std::make_unique<ObjectReader>(version))
                                  : File::Open(version.url);
}

}  // namespace faro
