#include "nn/sources/open_network.h"

#include "base/error.h"
#include "nn/builtin/builtin_network.h"
#include "nn/file/network_file.h"
#include "nn/sources/network_feed.h"

namespace shahmat {

Network open_network(const std::string& name, const Notify& notify) {
  if (name == kBuiltinNetwork) return builtin_network();
  if (!fs::exists(name))
    throw InputError("the network ", in_quotes(name),
                     " is not a file, a run directory or 'builtin'");
  if (!fs::is_directory(name)) return read_network(name);
  auto newest = NetworkFeed(RunDirectory(name), notify).next();
  if (!newest) throw InputError(name, " holds no whole network");
  return std::move(newest->network);
}

}  // namespace shahmat
