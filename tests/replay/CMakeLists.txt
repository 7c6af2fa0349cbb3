foreach(case unchanged slow_reads slow_large_reads)
  add_test(NAME replay.${case} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/replay_test.py Replay.test_${case})
  set_tests_properties(replay.${case} PROPERTIES LABELS harness TIMEOUT 600 ENVIRONMENT
                       "PYTHONPATH=${PROJECT_SOURCE_DIR}/bench;CLGATE=$<TARGET_FILE:clgate>")
endforeach()
