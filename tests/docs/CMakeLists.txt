add_test(NAME docs.catalogue_is_current
         COMMAND ${PROJECT_SOURCE_DIR}/ci/catalogue.py --check --clgate $<TARGET_FILE:clgate>)
add_test(NAME docs.commands_are_current
         COMMAND ${PROJECT_SOURCE_DIR}/ci/command-reference.sh --check $<TARGET_FILE:clgate>)
add_test(NAME docs.known_bugs_are_current COMMAND ${PROJECT_SOURCE_DIR}/ci/known-bugs.sh --check)
set_tests_properties(docs.catalogue_is_current docs.commands_are_current docs.known_bugs_are_current
                     PROPERTIES LABELS harness)
