clgate_test_program(judge-tests clgate_report rapidcheck)
