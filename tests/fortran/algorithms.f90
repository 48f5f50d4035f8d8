! Each of the algorithms, each type and each operator once.
program algorithms
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use gridwork
    use gridwork_algorithms
    implicit none
    type(gw_device) :: device
    type(gw_queue) :: queue
    type(gw_error) :: error
    real, pointer :: x(:, :)
    real :: total
    real(real64) :: keys(4) = [3, -1, 2, -5], kept(4)
    integer(int64) :: wide(3) = [2_int64**40, -1_int64, 7_int64]
    integer :: order(4) = [1, 2, 3, 4], out(4), results(7), counts(0:2), count, i
    integer, parameter :: operators(7) = [gw_add, gw_mul, gw_min, gw_max, gw_and, gw_or, gw_xor]

    device = gw_device_find()
    queue = gw_queue_create(device)
    call gw_allocate(device, x, [10, 3])
    call gw_array_fill(queue, x, 0.5)
    call gw_array_reduce(queue, total, x, gw_add)
    if (nint(total) /= 15) error stop "FAIL: fill and reduce"
    do i = 1, size(operators)
        call gw_array_reduce(queue, results(i), [6, -3, 12], operators(i))
    end do
    if (any(results /= [15, -216, -3, 12, 4, -1, -9])) error stop "FAIL: the operators"
    call gw_array_scan_exclusive(queue, out, order, gw_add)
    call gw_array_scan_inclusive(queue, out, out, gw_add)
    if (any(out /= [0, 1, 4, 10])) error stop "FAIL: scans"
    call gw_array_sort(queue, wide)
    if (any(wide /= [-1_int64, 7_int64, 2_int64**40])) error stop "FAIL: sort"
    call gw_array_select(queue, kept, count, keys, keys > 0)
    if (count /= 2 .or. any(nint(kept(:2)) /= [3, 2])) error stop "FAIL: select"
    call gw_array_sort_pairs(queue, keys, order)
    if (any(order /= [4, 2, 3, 1])) error stop "FAIL: sort_pairs"
    call gw_array_histogram(queue, counts, [2, 0, 2, 9])
    if (any(counts /= [1, 0, 2])) error stop "FAIL: histogram"
    call gw_array_scan_inclusive(queue, out(:3), order, gw_add, error)
    if (index(error%message, "'out' has fewer elements than 'in'") == 0) error stop "FAIL: a short output"
    call gw_free(x)
    call gw_queue_destroy(queue)
end program
