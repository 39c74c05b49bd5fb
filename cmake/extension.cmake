# opwright_add_extension(<target> [SCHEMAS <file>...] [SOURCES <file>...])
#
# <target> is an object library of the kernels and the operators' C++ interface. It takes flags and
# dependencies like any target, and a program that links it needs no Python. <target>_module is the
# Python extension made from it. SCHEMAS replaces the `schemas` of pyproject.toml, and SOURCES
# replaces the default of every C++ and CUDA file under csrc/.

function(opwright_add_extension target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "SCHEMAS;SOURCES")
  if(given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "opwright_add_extension: unexpected '${given_UNPARSED_ARGUMENTS}'. "
                        "Usage: opwright_add_extension(target [SCHEMAS ...] [SOURCES ...])")
  endif()
  set(listed_sources "")
  foreach(source IN LISTS given_SOURCES)
    cmake_path(ABSOLUTE_PATH source)
    list(APPEND listed_sources "${source}")
  endforeach()
  _opwright_generate(${target} ${given_SCHEMAS})
  if(NOT given_SOURCES)
    _opwright_find_sources(given_SOURCES "${plan_root}/csrc")
  endif()
  # A body's loops are vectors already, so -O3 would only copy them, at many times the cost.
  set(body_loops ${plan_operator_sources})
  list(FILTER body_loops INCLUDE REGEX "/body_loops_[0-9]+\\.isa\\.cpp$")
  set_property(SOURCE ${body_loops} APPEND PROPERTY COMPILE_OPTIONS "$<$<NOT:$<CONFIG:Debug>>:-O2>")
  _opwright_add_runtime()
  _opwright_add_operators(${target} ${given_SOURCES} ${plan_operator_sources})
  _opwright_add_module(${target}_module ${target})
  if(plan_library)
    _opwright_add_library(${target}_shared ${target})
  endif()
endfunction()

# Runs the generator, which tells the caller what to build through the variables plan_*. It runs
# when CMake configures, because the schemas decide which files there are.
macro(_opwright_generate target)
  set(plan "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.opwright.cmake")
  execute_process(
    COMMAND "${Python_EXECUTABLE}" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/run_step.py"
            building.configure
            --target ${target} --plan "${plan}" --top "${PROJECT_SOURCE_DIR}"
            --binary "${CMAKE_CURRENT_BINARY_DIR}" --generated "${OPWRIGHT_GENERATED_DIR}"
            --in-place "${OPWRIGHT_IN_PLACE}" --schemas ${ARGN} --sources ${listed_sources}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "Opwright could not generate '${target}'; the reason is above.")
  endif()
  include("${plan}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${plan_inputs})
endmacro()

function(_opwright_add_operators target)
  add_library(${target} OBJECT)
  _opwright_configure(${target})
  target_include_directories(${target} PUBLIC "${plan_generated}" "${plan_root}/csrc")
  _opwright_compile_sources(${target})
  _opwright_add_sources(${target} ${ARGN})
  if(NOT plan_operator_sources)  # No operator is declared yet, and a target must have a source.
    file(CONFIGURE OUTPUT ${target}_empty.cpp CONTENT "")
    target_sources(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${target}_empty.cpp")
  endif()
  target_link_libraries(${target} PUBLIC opwright_core)
  if(plan_aten_headers)
    _opwright_use_aten_headers(${target})
  endif()
  if(OPWRIGHT_HAS_CUDA)
    target_link_libraries(${target} PUBLIC opwright_cuda)
    if(plan_cuda_architectures)
      set_target_properties(${target} opwright_cuda PROPERTIES
                            CUDA_ARCHITECTURES "${plan_cuda_architectures}")
    endif()
  endif()
endfunction()

function(_opwright_add_module module operators)
  add_library(${module} MODULE ${plan_module_sources})
  _opwright_configure(${module})
  _opwright_use_limited_api(${module})
  target_compile_options(${module} PRIVATE "$<$<CONFIG:Release>:-O2>")
  target_link_libraries(${module} PRIVATE ${operators} opwright_python)
  # Hidden visibility leaves the standard library's templates and any archive's symbols exported.
  target_link_options(${module} PRIVATE
    "--for-linker=--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map"
    "LINKER:--gc-sections"
    "LINKER:--wrap=__gxx_personality_v0"  # See csrc/python/interpreter/shutdown.cpp.
    "$<TARGET_PROPERTY:${operators},LINK_OPTIONS>")
  # The generator expression keeps multi-configuration generators from adding a folder.
  set_target_properties(${module} PROPERTIES
    PREFIX "" OUTPUT_NAME _C SUFFIX ${_opwright_module_suffix}
    LIBRARY_OUTPUT_DIRECTORY "$<1:${plan_package_dir}>")

  add_custom_command(TARGET ${module} PRE_LINK
    COMMAND "${Python_EXECUTABLE}" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/run_step.py"
            cxx.kernel_check
            --nm "${CMAKE_NM}" --manifest "${plan_generated}/kernels.txt" --csrc "${plan_root}/csrc"
            "$<TARGET_OBJECTS:${operators}>" --sources ${listed_sources}
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_command(TARGET ${module} POST_BUILD
    COMMAND "${CMAKE_COMMAND}" "-DMODULE=$<TARGET_FILE:${module}>"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_symbols.cmake"
    VERBATIM)

  if(NOT OPWRIGHT_IN_PLACE)
    install(TARGETS ${module} LIBRARY DESTINATION ${plan_package_path})
    install(DIRECTORY "${plan_generated}/package/" DESTINATION ${plan_package_path})
  endif()
endfunction()
