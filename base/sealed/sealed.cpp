#include "base/sealed/sealed.h"

#include <google/protobuf/io/coded_stream.h>
#include <zlib.h>

#include "base/error.h"
#include "base/sealed/sealed.pb.h"

namespace shahmat {
namespace {

namespace io = google::protobuf::io;

// Protobuf's tag for the field, which has a length.
constexpr uint32_t kAttachmentTag = proto::Sealed::kAttachmentsFieldNumber << 3 | 2;

// Takes the first field off. Returns its tag, and the bytes of one that has a length; or 0.
std::pair<uint32_t, std::string_view> take_field(std::string_view& bytes) {
  constexpr size_t kLongestHead = 20;
  io::CodedInputStream head(reinterpret_cast<const uint8_t*>(bytes.data()),
                            static_cast<int>(std::min(bytes.size(), kLongestHead)));
  const uint32_t tag = head.ReadTag();
  uint32_t number = 0;
  if (!(tag % 8 == 5 ? head.ReadLittleEndian32(&number) : head.ReadVarint32(&number))) return {};
  const std::string_view rest = bytes.substr(head.CurrentPosition());
  const size_t length = tag % 8 == 2 ? number : 0;
  if (length > rest.size()) return {};
  bytes = rest.substr(length);
  return {tag, rest.substr(0, length)};
}

uint32_t checksum(const proto::Sealed& sealed) {
  const auto version = static_cast<Bytef>(sealed.version());
  const std::string& payload = sealed.payload();
  return static_cast<uint32_t>(crc32_z(
      crc32_z(0, &version, 1), reinterpret_cast<const Bytef*>(payload.data()), payload.size()));
}

}  // namespace

std::string seal(std::string_view kind, uint32_t version, std::string payload) {
  proto::Sealed sealed;
  sealed.set_kind(concat("shahmat ", kind));
  sealed.set_version(version);
  sealed.set_payload(std::move(payload));
  sealed.set_crc32(checksum(sealed));
  return sealed.SerializeAsString();
}

std::string unseal(std::string_view kind, uint32_t newest_version, std::string_view bytes) {
  const std::string label = concat("shahmat ", kind);
  if (bytes.size() < 2 || !bytes.substr(2).starts_with(label))
    throw InputError("not a Shahmat ", kind);
  proto::Sealed sealed;
  if (bytes.size() > kMaxSealedBytes ||
      !sealed.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) ||
      sealed.kind() != label || sealed.payload().empty()) {
    throw InputError("damaged or cut short");
  }
  if (sealed.crc32() != checksum(sealed)) throw InputError("damaged: its checksum is wrong");
  if (sealed.version() > newest_version)
    throw NewerFormatError(kind, sealed.version(), newest_version);
  return std::move(*sealed.mutable_payload());
}

void attach(std::string& sealed, std::string_view file) {
  std::array<uint8_t, 10> head{};
  uint8_t* end = io::CodedOutputStream::WriteVarint32ToArray(
      file.size(), io::CodedOutputStream::WriteTagToArray(kAttachmentTag, head.data()));
  sealed.append(head.data(), end).append(file);
}

std::vector<std::string_view> detach_all(std::string_view& bytes) {
  std::vector<std::string_view> files;
  size_t own = 0;
  for (std::string_view rest = bytes; !rest.empty();) {
    const auto [tag, value] = take_field(rest);
    if (tag == 0) return {};  // unseal() says what is wrong
    if (tag == kAttachmentTag) files.push_back(value);
    if (files.empty()) own = bytes.size() - rest.size();
  }
  bytes = bytes.substr(0, own);
  return files;
}

}  // namespace shahmat
