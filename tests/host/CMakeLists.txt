clgate_test_program(host-tests clgate_host)
