# ctest reads this file each time it starts, so nothing about the devices is cached. It never stops ctest: what goes
# wrong here becomes a failing test, and tests with other labels still run.
cmake_policy(VERSION 3.25)

# Sets `checks` to the ids that the CLGATE_* variables select, and `timed_checks` to those that must run alone. Both are
# empty if clgate refuses the selection.
function(clgate_select_checks)
  set(profile "")
  if("$ENV{CLGATE_PROFILE}" STREQUAL "")
    set(profile --profile standard)
  endif()
  execute_process(COMMAND "${clgate}" list --json ${profile} OUTPUT_VARIABLE json ERROR_QUIET)
  # Each string(JSON) parses all of its text, so the list is first cut into its objects, which hold no others. No id has
  # one of the characters that would upset a CMake list.
  string(REGEX REPLACE "[][;]" " " json "${json}")
  string(REGEX MATCHALL [[{("([^"\]|\.)*"|[^"{}])*}]] objects "${json}")
  set(all "")
  set(timed "")
  foreach(check IN LISTS objects)
    # A key that is absent gives a value that ends in -NOTFOUND, which is false.
    foreach(key id per_host runs_alone exhausts_memory)
      string(JSON ${key} ERROR_VARIABLE ignored GET "${check}" ${key})
    endforeach()
    if(NOT id OR (exhausts_memory AND NOT "$ENV{CLGATE_EXHAUST_MEMORY}"))
      continue()
    endif()
    list(APPEND all "${id}")
    if(per_host OR runs_alone)
      list(APPEND timed "${id}")
    endif()
  endforeach()
  set(checks "${all}" PARENT_SCOPE)
  set(timed_checks "${timed}" PARENT_SCOPE)
endfunction()

# The --baselines option for `device`, an entry of `clgate devices --json`, or "" for all devices. References have
# no rates of this host, so a run against them is strict only if the user says so.
function(clgate_baselines_option out device)
  set(folder "${baselines}")
  if(references)
    set(folder "${binary_dir}/no-baselines")
  endif()
  if(references AND device)
    string(JSON key GET "${device}" key)
    string(JSON driver ERROR_VARIABLE ignored GET "${device}" driver_version)
    file(GLOB files "${references}/*/${key}.json")
    foreach(file IN LISTS files)
      file(READ "${file}" text)
      string(JSON recorded ERROR_VARIABLE ignored GET "${text}" driver)
      if(recorded STREQUAL driver)
        cmake_path(GET file PARENT_PATH folder)
      endif()
    endforeach()
  endif()
  set(option "")
  if("$ENV{CLGATE_BASELINES}" STREQUAL "")
    set(option --baselines "${folder}")
    if(references AND "$ENV{CLGATE_STRICT}" STREQUAL "")
      list(APPEND option --no-strict)
    endif()
  endif()
  set(${out} "${option}" PARENT_SCOPE)
endfunction()

# A test of the further arguments, a command that ends in the options of `clgate run`. It has no deadline, since each
# check has one.
function(clgate_add_run name labels)
  string(REPLACE ":" "-" folder "${name}")
  add_test("clgate.${name}" ${ARGN} --out "${parts}/${folder}")
  set_tests_properties("clgate.${name}" PROPERTIES LABELS "gate;${labels}" FIXTURES_REQUIRED clgate
                       SKIP_RETURN_CODE 3 TIMEOUT 0)
  if(timed IN_LIST labels)
    set_tests_properties("clgate.${name}" PROPERTIES RUN_SERIAL ON)
  endif()
endfunction()

function(clgate_add_suites device)
  string(JSON selector GET "${device}" selector)
  clgate_baselines_option(baselines_option "${device}")
  foreach(suite IN LISTS suites)
    set(labels "${selector}" ${suite})
    if(";${timed_checks}" MATCHES ";${suite}\\.")
      list(APPEND labels timed)
    endif()
    set(filter "${suite}.*")
    if(NOT "$ENV{CLGATE_FILTER}" STREQUAL "")
      set(ids "${checks}")
      list(FILTER ids INCLUDE REGEX "^${suite}\\.")
      list(JOIN ids ":" filter)
    endif()
    clgate_add_run("${selector}.${suite}" "${labels}" "${cmake}" -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/RunSuite.cmake" --
                   "${clgate}" run --device "${selector}" --filter "${filter}" ${baselines_option})
    # clgate would wait for the device anyway; the lock lets ctest run something else meanwhile.
    set_tests_properties("clgate.${selector}.${suite}" PROPERTIES RESOURCE_LOCK "clgate.${selector}"
                         ENVIRONMENT_MODIFICATION CLGATE_EXPECT_DEVICES=unset:)
    set_tests_properties("clgate.${selector}.${suite}" PROPERTIES SKIP_REGULAR_EXPRESSION "-- clgate: no verdict")
  endforeach()
endfunction()

function(clgate_discover clgate cmake binary_dir baselines references)
  set(parts "${binary_dir}/clgate-parts")
  set(merged "${binary_dir}/clgate-results")
  # As a fixture, these two come along with any selection of the others, and the report is made after failures too.
  add_test(clgate.clear "${cmake}" -E rm -rf "${parts}" "${merged}")
  set_tests_properties(clgate.clear PROPERTIES LABELS gate FIXTURES_SETUP clgate)

  clgate_select_checks()
  list(TRANSFORM checks REPLACE "\\..*" "" OUTPUT_VARIABLE suites)
  list(REMOVE_DUPLICATES suites)

  execute_process(COMMAND "${clgate}" devices --json OUTPUT_VARIABLE found RESULT_VARIABLE status ERROR_QUIET)
  string(JSON count ERROR_VARIABLE ignored LENGTH "${found}" devices)
  string(STRIP "$ENV{CLGATE_EXPECT_DEVICES}" expected)
  if(suites AND status EQUAL 0 AND count GREATER 0 AND (expected STREQUAL "" OR count GREATER_EQUAL expected))
    set(seen "")
    math(EXPR last "${count} - 1")
    foreach(index RANGE ${last})
      string(JSON device GET "${found}" devices ${index})
      string(JSON selector GET "${device}" selector)
      # One card under two drivers has one selector, and its tests cover both.
      if(NOT selector IN_LIST seen)
        list(APPEND seen "${selector}")
        clgate_add_suites("${device}")
      endif()
    endforeach()
  else()
    # A missing device, a broken driver or a bad variable: one undivided run fails and says why, in the reports too.
    clgate_baselines_option(baselines_option "")
    clgate_add_run(all "timed;${suites}" "${clgate}" run ${baselines_option})
  endif()

  add_test(clgate.report "${clgate}" report "${parts}" --out "${merged}")
  set_tests_properties(clgate.report PROPERTIES LABELS gate FIXTURES_CLEANUP clgate)
endfunction()
