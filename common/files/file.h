// Files and folders, with errors that name them. Everything here throws Error.
#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "common/errors/checkpoint.h"
#include "common/files/fd.h"

namespace faro {

namespace fs = std::filesystem;

// What a file is for, which decides the remedy when its disk is full.
enum class Disk : uint8_t { kScratch, kOutput, kCluster };

class File {
 public:
  // What stands behind a file whose bytes are not on a disk as they are.
  class Remote {
   public:
    virtual ~Remote() = default;
    virtual size_t ReadAt(uint64_t offset, std::span<char> buffer) = 0;
    virtual uint64_t Size() const = 0;
    virtual std::string Version() const = 0;
  };

  // It can only be read.
  File(fs::path path, std::unique_ptr<Remote> remote)
      : path_(std::move(path)), remote_(std::move(remote)) {}

  static File Open(const fs::path& path);
  // Fails if the file exists.
  static File Create(const fs::path& path, Disk disk, mode_t mode = 0666);
  static File OpenToAppend(const fs::path& path, Disk disk);

  // Fills `buffer`, unless the file ends first. Returns how much it read.
  size_t ReadAt(uint64_t offset, std::span<char> buffer) const;
  void Write(std::string_view bytes);
  void WriteAt(uint64_t offset, std::string_view bytes);
  // Adds another file's bytes, from `begin` up to `end`.
  void Append(
      const File& other, const Checkpoint& checkpoint = [] {}, uint64_t begin = 0,
      uint64_t end = UINT64_MAX);
  void Truncate(uint64_t size);
  void Sync();
  struct stat Stat() const;
  uint64_t Size() const;
  // It differs once the file has been changed or replaced.
  std::string Version() const;

  const fs::path& Path() const { return path_; }
  int Descriptor() const { return fd_.Get(); }

 private:
  File(fs::path path, int flags, mode_t mode, Disk disk);

  fs::path path_;
  Disk disk_ = Disk::kOutput;
  Fd fd_;
  std::unique_ptr<Remote> remote_;
};

std::string RemedyWhenFull(int error_number, Disk disk);

// Throws for the failure, in `error_number`, of an attempt to `verb` a path on `disk`.
[[noreturn]] void FailOn(int error_number, std::string_view verb, const fs::path& path, Disk disk);

std::string ReadFile(const fs::path& path);

// Writes a file that only its owner can read, and puts it in place with one rename.
void ReplaceFile(const fs::path& path, std::string_view bytes, Disk disk, bool sync);

// Returns false if it exists.
bool MakeFolder(const fs::path& path, Disk disk, mode_t mode = 0700);

// Flushes a file, or a folder's entries, to disk.
void SyncPath(const fs::path& path);

// Flushes all of the file system that holds `path`, which is quicker than many of its files.
void SyncFileSystem(const fs::path& path);

// At any depth, and 0 if the folder is missing.
uint64_t CountFiles(const fs::path& folder);

// Removes what it can, and follows no link.
void RemoveTree(const fs::path& path) noexcept;

// Follows no link. Returns nothing if there is no such entry.
std::optional<struct stat> StatEntry(const fs::path& path);

// Locks a folder until the descriptor closes or the process dies. Returns no descriptor if it is
// missing, a link, unreadable, or locked already.
Fd TryLockFolder(const fs::path& path);

// A lock on a network file system may be seen only by its own host. So whoever holds a folder's
// lock signs the folder, and no other host takes it for abandoned.
void SignFolder(const fs::path& folder, Disk disk);
// The name of the host that signed it, unless that is this one.
std::optional<std::string> OtherSigner(const fs::path& folder);

// The same for a signature that is kept elsewhere.
std::string HostSignature();
std::optional<std::string> OtherHostIn(std::string_view signature);

// `path` from `base` if it lies within, or else whole.
std::string ShortPath(const fs::path& path, const fs::path& base);

}  // namespace faro
