#include "base/host/secret.h"

#include <random>

namespace shahmat {

std::string new_secret() {
  std::random_device source("/dev/urandom");
  std::string secret(kSecretLetters, '0');
  for (char& digit : secret) digit = "0123456789abcdef"[source() % 16];
  return secret;
}

bool is_same_secret(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  int difference = 0;
  for (size_t i = 0; i < a.size(); ++i) difference |= a[i] ^ b[i];
  return difference == 0;
}

}  // namespace shahmat
