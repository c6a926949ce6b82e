#include "nn/sources/open_network.h"

#include "base/error.h"
#include "nn/builtin/builtin_network.h"
#include "nn/file/network_file.h"
#include "nn/sources/network_feed.h"

namespace shahmat {

Network open_network(const std::string& name, const Notify& notify) {
  if (name == kBuiltinNetwork) return builtin_network();
  if (name == kSmallBuiltinNetwork) return small_builtin_network();
  const fs::path path = path_of(name);
  if (!fs::exists(path))
    throw InputError("the network ", in_quotes(name), " is not a file, a run directory, ",
                     in_quotes(kBuiltinNetwork), " or ", in_quotes(kSmallBuiltinNetwork));
  if (!fs::is_directory(path)) return read_network(path);
  auto newest = NetworkFeed(RunDirectory(path), notify).next();
  if (!newest) throw InputError(name, " holds no whole network");
  return std::move(newest->network);
}

}  // namespace shahmat
