# shahmat_network_part(FOLDER [LIBRARY...])
# The libraries of FOLDER and of FOLDER/torch. Its cpu/, if it has one, may use Highway, and is left
# out of a core build; its kernels/ may have CUDA files. With another such part among the
# libraries, its torch/ may use that one's.
function(shahmat_network_part folder)
  string(REPLACE "/" "_" target "${folder}")
  shahmat_library(${folder} CORE LINKS nn_encoding ${ARGN})
  if(SHAHMAT_CORE_ONLY)
    target_compile_definitions(${target} PUBLIC SHAHMAT_CORE_ONLY)
  else()
    file(GLOB kernels CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${folder}/cpu/*.cpp")
    target_sources(${target} PRIVATE ${kernels})
    # Highway includes such a file once for each instruction set.
    set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    target_link_libraries(${target} PRIVATE nn_cpu)
  endif()
  set(models "")
  foreach(library IN LISTS ARGN)
    if(TARGET ${library}_torch)
      list(APPEND models ${library}_torch)
    endif()
  endforeach()
  shahmat_library(${folder}/torch CORE TORCH LINKS ${target} nn_torch ${models})
  file(GLOB cuda_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${folder}/kernels/*.cu")
  if(SHAHMAT_CUDA AND cuda_files)
    # A target of its own, so that it has no precompiled header and nvcc reads little of LibTorch.
    add_library(${target}_kernels STATIC ${cuda_files})
    set_target_properties(${target}_kernels PROPERTIES UNITY_BUILD OFF)
    target_link_libraries(${target}_kernels PRIVATE ${target} torch)
    target_link_libraries(${target}_torch PRIVATE ${target}_kernels)
    # The engine links no kernel, but packing their weights needs their constants.
    file(GLOB headers "${PROJECT_SOURCE_DIR}/${folder}/kernels/*.h")
    target_sources(${target} PRIVATE ${headers})
  endif()
endfunction()

# shahmat_family(NAME [LIBRARY...])
# Registers the part nn/families/NAME, which defines NAME_family(), and NAME_model() in torch/.
function(shahmat_family name)
  shahmat_network_part(nn/families/${name} ${ARGN})
  set(target nn_families_${name})
  set(family_libraries ${family_libraries} ${target} PARENT_SCOPE)
  set(family_models ${family_models} ${target}_torch PARENT_SCOPE)
  set(family_list "${family_list} EACH(${name})" PARENT_SCOPE)
endfunction()

# After the last family: the registries of families, and of their models.
function(shahmat_registries)
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/nn/families/list.h"
    CONTENT "#define SHAHMAT_FAMILIES(EACH)${family_list}\n")
  shahmat_library(nn/families CORE LINKS ${family_libraries} nn_families_module)
  shahmat_library(nn/models CORE TORCH LINKS nn_families ${family_models})
endfunction()
