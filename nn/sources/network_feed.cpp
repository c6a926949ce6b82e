#include "nn/sources/network_feed.h"

#include "base/error.h"
#include "nn/file/network_file.h"

namespace shahmat {

std::optional<PublishedNetwork> NetworkFeed::next() {
  for (const Publication& entry : run_.list_networks()) {
    if (entry.path == current_) break;
    if (damaged_.contains(entry.path)) continue;
    try {
      PublishedNetwork newest{entry.path, read_network(entry.path)};
      current_ = entry.path;
      return newest;
    } catch (const InputError& error) {
      damaged_.insert(entry.path);
      // One that was thinned away since the listing is no news.
      if (fs::exists(entry.path)) notify_(concat("skipped a network: ", error.what()));
    }
  }
  return std::nullopt;
}

}  // namespace shahmat
