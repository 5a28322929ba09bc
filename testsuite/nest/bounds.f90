! Under -fcheck=bounds the guard shows that no subscript is out of range.
! { dg-do run }
! { dg-each {-O2} {-O3 -march=native} }
! { dg-options "-fcheck=bounds -ffp-contract=off -fno-inline +log-paths" }
subroutine multiply(n, a, b, c)
  integer :: n, i, j, k
  real(8) :: a(n, n), b(n, n), c(n, n)
  do i = 1, n ! { dg-optimized "register tile" }
    do j = 1, n
      do k = 1, n
        c(i, j) = c(i, j) + a(i, k) * b(k, j)
      end do
    end do
  end do
end subroutine

program main
  integer, parameter :: n = 70
  real(8) :: a(n, n), c(n, n)
  integer :: i
  a = reshape([(1d0 / i, i = 1, n * n)], [n, n])
  c = 0
  call multiply(n, a, a, c)
  print '(z16)', c
end program

! { dg-final { same-as-plain } }
! { dg-final { new-loops-ran } }
