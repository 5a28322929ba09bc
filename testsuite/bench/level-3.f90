! Times each variant of the double-precision level-3 routines. Prints its name, its best time and a
! hash of its result.
program level_3
  implicit none
  integer, parameter :: n = 601
  real(8) :: a(n, n), b(n, n), c(n, n)
  character(9), parameter :: variants(*) = [character(9) :: 'gemm NN', 'gemm NT', 'gemm TN', &
    'gemm TT', 'symm LU', 'symm RU', 'syrk UN', 'syrk UT', 'syr2k UN', 'syr2k UT', 'trmm LUN', &
    'trmm LUT', 'trmm RUN', 'trmm RUT', 'trsm LUN', 'trsm LUT', 'trsm RUN', 'trsm RUT']
  integer :: variant, round, i, j
  integer(8) :: start, finish, rate, best

  do variant = 1, size(variants)
    best = huge(best)
    do round = 1, 2
      do concurrent (i = 1:n, j = 1:n)
        a(i, j) = 1 + mod(31 * i + 17 * j, 101) / 101d0 + merge(n, 0, i == j)
        b(i, j) = 1 + mod(13 * i + 29 * j, 103) / 103d0
        c(i, j) = 1
      end do
      call system_clock(start, rate)
      call run(variants(variant)(:5), variants(variant)(index(variants(variant), ' ') + 1:))
      call system_clock(finish)
      best = min(best, finish - start)
    end do
    print '(a, ",", es12.4, ",", z16)', variants(variant), real(best) / real(rate), &
      ieor(iparity(transfer(b, [0_8])), iparity(transfer(c, [0_8])))
  end do

contains

  subroutine run(routine, how)
    character(*), intent(in) :: routine, how

    select case (routine)
    case ('gemm')
      call dgemm(how(1:1), how(2:2), n, n, n, 1.5d0, a, n, b, n, 0.5d0, c, n)
    case ('symm')
      call dsymm(how(1:1), how(2:2), n, n, 1.5d0, a, n, b, n, 0.5d0, c, n)
    case ('syrk')
      call dsyrk(how(1:1), how(2:2), n, n, 1.5d0, a, n, 0.5d0, c, n)
    case ('syr2k')
      call dsyr2k(how(1:1), how(2:2), n, n, 1.5d0, a, n, b, n, 0.5d0, c, n)
    case ('trmm')
      call dtrmm(how(1:1), how(2:2), how(3:3), 'N', n, n, 1.5d0, a, n, b, n)
    case ('trsm')
      call dtrsm(how(1:1), how(2:2), how(3:3), 'N', n, n, 1.5d0, a, n, b, n)
    end select
  end subroutine
end program
