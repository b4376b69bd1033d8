// What the user has said of how to reach S3: in Hadoop's properties, in AWS's variables, or in
// AWS's files, which beat each other in that order.
#pragma once

#include <map>
#include <string>

namespace faro::arrow_program::s3 {

// From the first of the variables that is set, or else from the profile.
std::string AwsSetting(std::initializer_list<const char*> variables, const char* in_profile);

std::string DefaultEndpoint();
std::string DefaultRegion();  // Empty if none is given.
std::string CertificatesFile();

// How the server is to encrypt what it is sent.
struct Encryption {
  std::string algorithm;     // As in the header x-amz-server-side-encryption.
  std::string kms_key;       // Empty for the account's default.
  std::string kms_context;   // JSON, in base 64.
  std::string customer_key;  // In base 64. It stands in for the algorithm, and reads need it too.
};

class BucketSettings {
 public:
  // Throws Error if a property that holds for this bucket cannot be honoured.
  explicit BucketSettings(std::string_view bucket);

  // The value of fs.s3a.NAME for this bucket, or an empty one.
  std::string Property(const std::string& name) const;

  std::string Endpoint() const;  // Empty for Amazon's own.
  std::string Region() const;
  bool AddressesByPath() const;
  const Encryption& ServerEncryption() const { return encryption_; }

 private:
  Encryption ReadEncryption() const;

  std::map<std::string, std::string> properties_;
  Encryption encryption_;
};

}  // namespace faro::arrow_program::s3
