! { dg-do run }
! { dg-each {-O0} {-O2} }
! { dg-options "+count" }
program sums
  integer :: i, j, total
  total = 0
  do i = 1, 4
    do j = 1, i
      total = total + j
    end do
  end do
  if (total /= 20) stop 1
end program
! { dg-final { scan-file ssaopt.counts {:7\t\w+\t1\t4\t4$} } }
! { dg-final { scan-file ssaopt.counts {:8\t\w+\t4\t10\t4$} } }
