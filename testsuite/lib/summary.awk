# Ends a DejaGnu run with one line, and fails unless tests ran and all passed.
/^PASS:/ { passed++ }
/^(FAIL|XPASS|UNRESOLVED|ERROR):/ { failed++ }
/^UNSUPPORTED:.*\.f90/ { left_out++ }
END {
  if (left_out)
    print "Fortran is not tested: name a gfortran of GCC's version with GFORTRAN="
  printf "%d passed, %d failed\n", passed, failed
  exit failed > 0 || passed == 0
}
