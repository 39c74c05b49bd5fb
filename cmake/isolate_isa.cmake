# Script: copies the object file INPUT to OUTPUT, adding ".<ISA>" to the name of each shared inline
# function in it. The linker keeps one definition of such a function for the whole program, and
# might otherwise keep this one, which older CPUs cannot run.
cmake_minimum_required(VERSION 3.20)

execute_process(COMMAND "${NM}" --defined-only --portability "${INPUT}"
                OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)

# W is a weak function, and n the group that holds a constructor or destructor. A virtual table
# (_ZTV) is shared in the same way, and leads to this file's functions.
string(REGEX MATCHALL "_Z[^ \n]+ [Wn]|_ZTV[^ \n]+ V" symbols "${listing}")
list(TRANSFORM symbols REPLACE " .$" "")
# What is in the instruction set's own namespace is not shared, and is called from outside.
string(LENGTH ${ISA} length)
list(FILTER symbols EXCLUDE REGEX "${length}${ISA}")
list(TRANSFORM symbols REPLACE "^(.+)$" "\\1 \\1.${ISA}\n")

file(WRITE "${OUTPUT}.renames" "# old new\n" ${symbols})
execute_process(COMMAND "${OBJCOPY}" "--redefine-syms=${OUTPUT}.renames" "${INPUT}" "${OUTPUT}"
                COMMAND_ERROR_IS_FATAL ANY)
