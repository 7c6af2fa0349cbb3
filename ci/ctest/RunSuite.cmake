# Usage: cmake -P RunSuite.cmake -- CLGATE run [OPTION]... --out DIR
# Runs one suite for ctest. Whether too much was inconclusive is for the last test to say, over the whole run, so a
# suite with no verdict is skipped. A script cannot choose its exit status, and asks for that by a line of its own.
cmake_policy(VERSION 3.25)

math(EXPR last "${CMAKE_ARGC} - 1")
foreach(index RANGE 4 ${last})
  list(APPEND command "${CMAKE_ARGV${index}}")
endforeach()
set(results "${CMAKE_ARGV${last}}/results.json")

file(REMOVE "${results}")
execute_process(COMMAND ${command} RESULT_VARIABLE exit_status)
# Exit status 2 also stands for a run that did not start or finish, whose results are absent or say "failed".
set(status "")
if(exit_status EQUAL 2 AND EXISTS "${results}")
  file(READ "${results}" json)
  string(JSON status GET "${json}" status)
endif()

if(exit_status EQUAL 3)
  message(STATUS "clgate: no verdict, since the device lacks what the suite tests, or this host has no baseline for it")
elseif(status STREQUAL "could not run")
  message(STATUS "clgate: no verdict, since a baseline is missing or too much was inconclusive")
elseif(NOT exit_status EQUAL 0)
  message(FATAL_ERROR "clgate ended with ${exit_status}")
endif()
