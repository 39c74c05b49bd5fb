# Fails if the extension MODULE needs a C++ symbol that nothing defines. The linker cannot tell,
# because it must leave Python's own symbols undefined, so the fault would wait for `import`.

execute_process(COMMAND ldd -r "${MODULE}" OUTPUT_VARIABLE report ERROR_VARIABLE report)
string(REGEX MATCHALL "undefined symbol: _Z[A-Za-z0-9_]+" undefined "${report}")
# A library that only the target machine has may define them.
if(undefined AND NOT report MATCHES "=> not found")
  list(TRANSFORM undefined REPLACE "^undefined symbol: " "")
  execute_process(COMMAND c++filt ${undefined} OUTPUT_VARIABLE names)
  file(REMOVE "${MODULE}")
  string(REPLACE "\n" "\n  " names "${names}")
  message(FATAL_ERROR "These are used, but no source file or linked library defines them:\n  ${names}")
endif()
