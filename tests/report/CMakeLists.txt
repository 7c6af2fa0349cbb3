clgate_test_program(report-tests clgate_report)
