#include "nn/families/registry.h"

#include <algorithm>

#include "nn/families/list.h"
#include "nn/families/module/module_family.h"

namespace shahmat {

#define SHAHMAT_DECLARE_FAMILY(name) const Family& name##_family();
SHAHMAT_FAMILIES(SHAHMAT_DECLARE_FAMILY)

std::vector<const Family*>& families() {
#define SHAHMAT_LIST_FAMILY(name) &name##_family(),
  static std::vector<const Family*> all{SHAHMAT_FAMILIES(SHAHMAT_LIST_FAMILY) & module_family()};
  return all;
}

const Family* find_family(std::string_view name) {
  const auto found = std::ranges::find(families(), name, &Family::name);
  return found == families().end() ? nullptr : *found;
}

}  // namespace shahmat
