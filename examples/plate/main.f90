! Usage: plate [SIZE]
! Finds the steady temperature of a square plate whose edges are held at x * y. That is also the exact answer inside.
program plate
    use, intrinsic :: iso_fortran_env, only: real64
    use gridwork
    use plate_gw ! generated: relax_launch, relax_tune and largest_change_launch
    implicit none
    real(real64), allocatable :: exact(:, :), temperature(:, :)
    real(real64), pointer :: old(:, :), next(:, :) ! on the device
    real(real64) :: change
    type(gw_device) :: device
    type(gw_queue) :: queue
    type(gw_launch) :: best
    character(12) :: argument = "64"
    integer :: n, i, j, steps, status

    if (command_argument_count() > 0) call get_command_argument(1, argument)
    read (argument, *, iostat=status) n
    if (status /= 0) n = 0
    if (n < 3 .or. n > 4096) error stop "Usage: plate [SIZE], with a SIZE from 3 to 4096"
    allocate(exact(n, n), temperature(n, n))
    exact = reshape([((real(i * j, real64) / (n - 1)**2, i = 0, n - 1), j = 0, n - 1)], [n, n])
    temperature = exact
    temperature(2:n - 1, 2:n - 1) = 0

    device = gw_device_find() ! GW_DEVICE, else the best one present
    queue = gw_queue_create(device)
    call gw_allocate(device, old, [n, n])
    call gw_allocate(device, next, [n, n])
    call gw_copy(queue, old, temperature)
    call gw_copy(queue, next, old)
    call relax_tune(queue, gw_launch(global_size=[n - 2, n - 2]), gw_tune_options(max_seconds=0.05), best, n, old, next)

    do steps = 100, huge(steps) - 100, 100
        do i = 1, 50
            call relax_launch(queue, best, n, old, next)
            call relax_launch(queue, best, n, next, old)
        end do
        change = 0 ! an ordinary variable, so the call waits for its result
        call largest_change_launch(queue, gw_launch(global_size=n * n), old, next, change)
        if (change < 1e-6_real64 / n**2) exit
    end do
    call gw_copy(queue, temperature, old)
    call gw_free(old)
    call gw_free(next)
    call gw_queue_destroy(queue)

    print "(a, ': ', i0, ' steps in groups of ', i0, ' x ', i0, '; the centre is at ', f6.4)", &
        device%name, steps, best%group_size%x, best%group_size%y, temperature((n + 1) / 2, (n + 1) / 2)
    if (.not. all(abs(temperature - exact) < 1e-5_real64)) error stop "the temperature is wrong"
end program
