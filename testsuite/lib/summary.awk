# Ends a DejaGnu run with one line, and fails unless tests ran and all passed.
/^PASS:/ { passed++ }
/^(FAIL|XPASS|UNRESOLVED|ERROR):/ { failed++ }
END {
  printf "%d passed, %d failed\n", passed, failed
  exit failed > 0 || passed == 0
}
