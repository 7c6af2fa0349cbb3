clgate_test_program(runner-tests clgate_runner)
