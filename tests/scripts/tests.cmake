flitsim_python_test(scripts/test_checks.py CC=${CMAKE_C_COMPILER})
flitsim_python_test(scripts/test_packages.py)
