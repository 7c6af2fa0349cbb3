clgate_test_program(unit-tests clgate_check rapidcheck)
