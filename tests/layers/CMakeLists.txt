add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers_test.py $<TARGET_FILE:clgate>
                             $<TARGET_FILE:clgate-suites> ${CLGATE_LAYERS})
set_tests_properties(layers PROPERTIES LABELS harness)
