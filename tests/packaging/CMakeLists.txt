foreach(case example ctest_failures ctest_inconclusive ctest_own_checks references deb first_baseline job_gate
             job_compare job_propose bisect completion set_up release_1_0 release_1_1)
  add_test(NAME packaging.${case} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test.sh ${PROJECT_BINARY_DIR} ${case})
  set_tests_properties(packaging.${case} PROPERTIES LABELS harness TIMEOUT 600 SKIP_RETURN_CODE 77)
endforeach()
# Installing writes the man page and a manifest into the build folder.
set_tests_properties(packaging.example packaging.deb PROPERTIES RESOURCE_LOCK install)
