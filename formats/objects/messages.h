// What Faro asks of S3 through its Arrow program, and what it is told.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace faro::objects {

struct Object {
  std::string url;
  uint64_t size = 0;
  std::string etag;  // Empty if there is no such object.
};

struct Listing {
  std::string prefix;  // A URL, which may end anywhere in a key.
  std::string token;   // From the page before.
};

struct Page {
  std::vector<Object> objects;
  std::string next_token;  // Empty after the last.
};

struct Range {
  Object object;
  uint64_t offset = 0;
  uint64_t size = 0;
};

struct Writing {
  std::string url;
  std::string bytes;
  bool is_conditional = false;
  std::string replaced_etag;  // If it is: that of the object there, or empty for none.
};

// A multipart upload. No reader sees it until it is completed.
struct Upload {
  std::string url;
  std::string mark;
  std::string id;
  std::vector<std::string> part_etags;
};

struct Part {
  std::string url;
  std::string upload_id;
  uint32_t number = 0;  // From 1.
  std::string file;
  uint64_t offset = 0;
  uint64_t size = 0;
};

struct Variable {
  std::string name;
  std::string value;
  bool names_file = false;  // If so, the other host needs a copy of that.
};

}  // namespace faro::objects
