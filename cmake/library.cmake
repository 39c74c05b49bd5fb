# `library = true`: <target>_shared is lib<package>.so, for C, libtorch and ONNX Runtime.

function(_opwright_add_library library operators)
  if(NOT TARGET opwright_library)
    _opwright_add_runtime_part(hosts/library)
  endif()
  add_library(${library} SHARED "${plan_generated}/library/library.cpp"
              $<TARGET_OBJECTS:opwright_library>)
  _opwright_configure(${library})
  target_compile_options(${library} PRIVATE "$<$<CONFIG:Release>:-O2>")
  target_link_libraries(${library} PRIVATE ${operators})
  set(exports "${plan_generated}/library/exports.map")
  target_link_options(${library} PRIVATE
    "--for-linker=--version-script=${exports}"  # LINKER: would split the path at a comma.
    "LINKER:--gc-sections"
    "LINKER:-z,nodelete"  # PyTorch and the thread pool go on using its code after any dlclose.
    "$<TARGET_PROPERTY:${operators},LINK_OPTIONS>")
  string(REPLACE "." "_" name "${plan_package}")
  set_target_properties(${library} PROPERTIES
    OUTPUT_NAME ${name} LINK_DEPENDS "${exports}"
    LIBRARY_OUTPUT_DIRECTORY "$<1:${plan_package_dir}>"
    # A program that links it gets the header, and none of the runtime's settings.
    INTERFACE_INCLUDE_DIRECTORIES "${plan_generated}/package"
    INTERFACE_COMPILE_FEATURES "")
  # The module's checks explain a missing kernel or symbol, for both.
  add_dependencies(${library} ${operators}_module)

  if(NOT OPWRIGHT_IN_PLACE)
    install(TARGETS ${library} LIBRARY DESTINATION ${plan_package_path})
  endif()
endfunction()
