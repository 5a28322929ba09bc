! Fortran's front end declares fewer built-in functions than C's, and has rules of its own.
! { dg-do run }
! { dg-each {-O2} {-O2 -march=native} {-O2 -fopenmp +threads} }
! { dg-options "-ffp-contract=off -fno-tree-vectorize -fno-inline +force +log-paths" }
subroutine by_columns(n, a, x, y)
  integer :: n, i, j
  real(8) :: a(n, n), x(n), y(n)
  do j = 1, n ! { dg-optimized "transposed 'a'" }
    do i = 1, n
      y(j) = y(j) / 2 + a(i, j) * x(i)
    end do
  end do
end subroutine

subroutine through_buffer(n, a, c)
  integer :: n, j, k
  complex(8) :: a(n, n), c(n, n), column(n)
  do j = 1, n ! { dg-optimized "vectorised" }
    column = a(:, j)
    do k = 1, n
      c(:, j) = c(:, j) + conjg(a(:, k)) * column(k)
    end do
  end do
end subroutine

program main
  integer, parameter :: n = 37
  integer :: i
  real(8) :: a(n, n), y(n)
  complex(8) :: c(n, n)
  a = reshape([(1d0 / i, i = 1, n * n)], [n, n])
  y = 1
  c = 0
  call by_columns(n, a, a(:, 2), y)
  call through_buffer(n, cmplx(a, transpose(a), 8), c)
  print '(z16)', y, c
end program

! { dg-final { same-as-plain } }
! { dg-final { new-loops-ran } }
