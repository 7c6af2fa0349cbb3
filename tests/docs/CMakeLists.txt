add_test(NAME docs.catalogue_is_current
         COMMAND ${PROJECT_SOURCE_DIR}/ci/catalogue.py --check --clgate $<TARGET_FILE:clgate>)
set_tests_properties(docs.catalogue_is_current PROPERTIES LABELS harness)
