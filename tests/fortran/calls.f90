! Runs the module, and the procedures that gwcc writes, on the default device.
program calls
    use, intrinsic :: iso_c_binding
    use gridwork
    use signatures_gw
    implicit none
    type(gw_device) :: device
    type(gw_queue) :: queue
    type(gw_error) :: error
    type(gw_launch) :: one
    character(12) :: mode

    device = gw_device_find()
    queue = gw_queue_create(device, async=.true.)
    one = gw_launch(global_size=1)
    call get_command_argument(1, mode)
    if (mode == "unasked") call sizes_2_launch(queue, gw_launch(global_size=1, params="NONE=1"), error%status)
    call ordinary_arrays()
    if (mode /= "arrays") then
        call figures_are_those_of_c()
        call device_arrays()
        call kinds_of_argument()
        call launches()
        call tuning()
        call failures()
    end if
    call gw_queue_destroy(queue)
    print "(a)", "passed on " // device%name // ", with Gridwork " // gw_version()

contains

    subroutine expect(holds, what)
        logical, intent(in) :: holds
        character(*), intent(in) :: what
        if (.not. holds) error stop "FAIL: " // what
    end subroutine

    subroutine expect_failure(status, words)
        integer, intent(in) :: status
        character(*), intent(in) :: words
        call expect(error%status == status .and. index(error%message, words) > 0, words // ", not: " // error%message)
    end subroutine

    integer(c_size_t) function gap(whole, member)
        type(c_ptr), intent(in) :: whole, member
        gap = transfer(member, gap) - transfer(whole, gap)
    end function

    subroutine figures_are_those_of_c()
        interface
            logical(c_bool) function same_figures(in_fortran, count) bind(c)
                import
                integer(c_size_t), intent(in) :: in_fortran(*)
                integer(c_size_t), value :: count
            end function
        end interface
        type(gw_impl_c_device_info), target :: i
        type(gw_impl_c_launch), target :: l
        type(gw_impl_c_tune_options), target :: t
        type(gw_half) :: half
        type(gw_bfloat16) :: bfloat16
        integer(c_size_t) :: figures(38)
        figures = [integer(c_size_t) :: gw_ok, gw_error_invalid, gw_error_limit, gw_error_no_device, gw_error_memory, &
            gw_error_image, gw_error_kernel, gw_error_driver, gw_error_device_lost, gw_fill_device, gw_best_occupancy, &
            c_sizeof(l%num_groups), c_sizeof(half), c_sizeof(bfloat16), c_sizeof(t%verify), &
            c_sizeof(i), gap(c_loc(i), c_loc(i%backend)), gap(c_loc(i), c_loc(i%product)), &
            gap(c_loc(i), c_loc(i%memory_bytes)), gap(c_loc(i), c_loc(i%max_group_items)), &
            gap(c_loc(i), c_loc(i%max_shared_bytes)), gap(c_loc(i), c_loc(i%subgroup_size)), &
            gap(c_loc(i), c_loc(i%processors)), &
            c_sizeof(l), gap(c_loc(l), c_loc(l%global_size)), gap(c_loc(l), c_loc(l%min_global_size)), &
            gap(c_loc(l), c_loc(l%group_size)), gap(c_loc(l), c_loc(l%shared_bytes)), gap(c_loc(l), c_loc(l%params)), &
            gap(c_loc(l), c_loc(l%shared_bytes_per_item)), gap(c_loc(l), c_loc(l%flags)), &
            gap(c_loc(l), c_loc(l%work_size)), &
            c_sizeof(t), gap(c_loc(t), c_loc(t%context)), gap(c_loc(t), c_loc(t%note)), gap(c_loc(t), c_loc(t%verify)), &
            gap(c_loc(t), c_loc(t%tolerance)), gap(c_loc(t), c_loc(t%cache))]
        call expect(logical(same_figures(figures, size(figures, kind=c_size_t))), "constants, sizes and offsets")
    end subroutine

    subroutine ordinary_arrays()
        real, target :: x(4, 3), y(12)
        real(c_double) :: wide(2)
        integer :: i
        x = reshape([(real(i), i = 1, 12)], shape(x))
        y = 1
        call axpy_launch(queue, gw_launch(global_size=size(x)), scale_float(2.0), x, y)
        call expect(all(nint(y) == [(1 + 2 * i, i = 1, 12)]), "ordinary arrays hold their results on return")
        call axpy_launch(queue, gw_launch(global_size=4), y=x(:, 2), x=-x(:, 2), a=scale_float(1.0))
        call expect(all(nint(x(:, 2)) == 0) .and. nint(x(1, 3)) == 9, "keywords, a section and a temporary")
        call axpy_launch(queue, gw_launch(global_size=12), scale_float(1.0), y, y)
        call expect(nint(y(12)) == 50, "one array as two arguments")
        call axpy_launch(queue, gw_launch(global_size=2), scale_float(1.0), y(1:6), y(4:9))
        call expect(all(nint(y(3:6)) == [14, 18 + 6, 22 + 10, 26]), "sections that overlap")
        wide = 1
        call axpy_launch(queue, gw_launch(global_size=2), scale_double(1d-12), [1d0, 2d0], wide)
        call expect(nint((wide(2) - 1) * 1d12) == 2, "the generic name picks double")
        call axpy_launch(queue, gw_launch(global_size=0), scale_float(1.0), x(1:0, :), y(1:0))
    end subroutine

    subroutine device_arrays()
        real, pointer :: x(:, :), y(:)
        integer(c_int8_t), pointer, contiguous :: deep(:, :, :, :, :, :, :), empty(:)
        integer(c_int8_t) :: bytes(8)
        integer, pointer :: shared(:)
        real :: back(3)
        type(gw_event) :: start, done
        type(gw_queue) :: other
        call gw_allocate(device, x, [3_c_int64_t, 2_c_int64_t])
        call gw_allocate(device, y, 3)
        call expect(all(shape(x) == [3, 2]) .and. size(y) == 3, "the shapes of device arrays")
        start = gw_event_create(device)
        done = gw_event_create(device)
        other = gw_queue_create(device)
        call gw_copy(queue, x, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0])
        call gw_event_record(queue, start)
        call gw_copy(queue, y, x(:, 1))
        call axpy_launch(queue, gw_launch(global_size=3), scale_float(10.0), x(:, 2), y)
        call gw_event_record(queue, done)
        call gw_queue_wait_event(other, done)
        call gw_copy(other, back, y)
        call expect(all(nint(back) == [41, 52, 63]), "sections of device arrays, on two queues")
        call gw_event_wait(done)
        call expect(gw_event_elapsed(start, done) >= 0, "the time between events")
        call axpy_launch(queue, gw_launch(global_size=3), scale_float(-1.0), y, back)
        call gw_copy(queue, back(1), x(2, 2))
        call expect(all(nint(back) == [5, 0, 0]), "both sorts of array in a launch, and one element")

        call gw_allocate(device, deep, [1, 2, 1, 2, 1, 2, 1])
        call gw_fill(queue, deep, 254)
        call gw_copy(queue, bytes, deep)
        call expect(all(bytes == -2), "filling an array of rank 7")
        call gw_allocate(device, shared, 2, managed=.true.)
        call sizes_2_launch(queue, gw_launch(num_groups=1, group_size=2), shared)
        call gw_queue_wait(queue)
        call expect(all(shared == 2), "the host reads managed memory")
        call gw_allocate(device, empty, -1, pinned=.true.)
        call expect(size(empty) == 0, "a negative extent is empty, as in ALLOCATE")

        call axpy_launch(queue, one, scale_float(1.0), x(1, :), y, error)
        call expect_failure(gw_error_invalid, "axpy_float_launch: 'x' is not contiguous")
        call gw_copy(queue, y, x, error)
        call expect_failure(gw_error_invalid, "'to' has 12 bytes, but 'from' has 24")
        call gw_free(x(:, 2), error)
        call expect(error%status == gw_error_invalid, "only a whole array can be freed")
        call gw_free(x, error)
        call expect(error%status == gw_ok .and. error%message == "", "success clears the error")
        call gw_free(y)
        call gw_free(deep)
        call gw_free(shared)
        call gw_free(empty)
        call gw_event_destroy(start)
        call gw_event_destroy(done)
        call gw_queue_destroy(other)
    end subroutine

    subroutine kinds_of_argument()
        type, bind(c) :: shifted ! puts the bodies where C would not
            real(c_double) :: ahead
            type(body) :: bodies(2)
        end type
        type(shifted), allocatable :: out
        type(body) :: given
        type(body), pointer :: bodies(:)
        integer, pointer :: extra(:)
        real, pointer :: row(:)
        logical(c_bool) :: none(0)
        real(c_double) :: sum
        real :: got
        integer(c_size_t) :: bytes
        integer :: code
        call numbers_launch(queue, one, .true._c_bool, 2_c_int8_t, -1_c_int16_t, 8, 2_c_size_t**40, 1, &
                            gw_half(int(z"4000", c_int16_t)), gw_bfloat16(int(z"4080", c_int16_t)), sum)
        call expect(nint(sum, c_int64_t) == 1 + 2 + 65535 + 8 + 2_c_int64_t**40 + 1 + 2 + 4, "numbers of every kind")

        call gw_allocate(device, extra, 1)
        call gw_copy(queue, extra, 100)
        given = body(is_live=.true., place=gw_float4(1, 2, 3, 4), n=1_c_int16_t, n_2=3_c_int16_t, corners=[1, 2, 3, 4], &
                     extra=c_loc(extra), either=either_type(transfer(1000, [0_c_int8_t])))
        allocate(out)
        call structs_launch(queue, one, body=given, packed=tight([0_c_int8_t, transfer(20, [0_c_int8_t])]), &
                            z=complex_2(0, 5), out=out%bodies, bytes=bytes)
        call expect(bytes == c_sizeof(given), "a struct's size and alignment")
        call expect(nint(out%bodies(2)%place%w) == 1129 .and. all(nint(out%bodies(2)%corners) == [1, 2, 5, 4]) .and. &
                    logical(out%bodies(2)%is_live), "a struct's members")
        call c_f_pointer(gw_alloc(device, 2 * c_sizeof(given)), bodies, [2])
        call gw_copy_bytes(queue, bodies, out%bodies)
        call gw_copy_bytes(queue, given, bodies(2))
        call expect(nint(given%place%w) == 1129, "a device array of structs")

        call gw_allocate(device, row, 1)
        call pointers_launch(queue, one, extra, [c_null_ptr, c_loc(row)], reshape([1.0, 2.0, 30.0, 4.0], [2, 2]), none)
        call gw_copy(queue, got, row)
        call expect(nint(got) == 131, "void *, pointers to pointers and to arrays, and a null pointer")

        call x_names_launch(queue_2=queue, launch=one, n=1, n_2=0, x_n=1, queue=0, c_ptr_2=1, size=0, error=code, &
            a_name_that_goes_on_well_beyond_the_sixty_three_letters_of_fort=1, &
            a_name_that_goes_on_well_beyond_the_sixty_three_letters_of_fo_2=0, error_2=error)
        call expect(code == 1 + 4 + 16 + 64, "names that Fortran cannot take")
        call gw_free(extra)
        call gw_free(bodies)
        call gw_free(row)
    end subroutine

    subroutine launches()
        character(20) :: params = "STEP=2"
        integer :: out(4)
        out = 0
        call sizes_launch(queue, gw_launch(min_global_size=[5, 3], params=params, shared_bytes=8), out)
        call expect(all(out(:3) == [2, 8, 3]), "min_global_size, and params with trailing blanks")
        call sizes_launch(queue, gw_launch(num_groups=3_c_int64_t, shared_bytes_per_item=2_c_size_t), out)
        call expect(all(out(:3) == [3, 12, 1]), "num_groups, and the first variant")
        call sizes_launch(queue, gw_launch(work_size=13, shared_bytes=8), out)
        call expect(out(2) == 16, "work_size")
        call sizes_2_launch(queue, gw_launch(global_size=4, group_size=3), out)
        call expect(all(out == [3, 3, 3, 1]), "group_size")
    end subroutine

    subroutine tuning()
        type(gw_launch) :: best
        integer :: out(3)
        out = 7
        call sizes_tune(queue, gw_launch(global_size=4, shared_bytes=8), &
                        gw_tune_options(max_seconds=5, verify=.true., cache="/dev/null/none"), best, out)
        call expect(all(out == 7), "tuning leaves the arrays as they were")
        call expect(best%params == "STEP=1" .and. best%group_size%x == 4, "the winner")
        call expect(index(best%notes, "STEP=2") > 0, "a note of the wrong variant: " // best%notes)
        call expect(index(best%notes, "/dev/null/none") > 0, "a note of the cache: " // best%notes)
        call sizes_launch(queue, best, out)
        call expect(all(out == [8, 4, 1]), "launching the winner")
    end subroutine

    subroutine pass_assumed_size(x)
        integer, intent(inout) :: x(*)
        call sizes_2_launch(queue, one, x, error)
    end subroutine

    subroutine failures()
        type(gw_device) :: absent
        real, pointer :: x(:, :)
        integer :: out(6)
        absent = gw_device_find("nonesuch", error=error)
        call expect_failure(gw_error_no_device, "nonesuch")
        call gw_allocate(device, x, 4, error=error)
        call expect_failure(gw_error_invalid, "an extent for each axis")
        call gw_allocate(device, x, [2_c_int64_t**32, 2_c_int64_t**32], error=error)
        call expect_failure(gw_error_memory, "room")
        call expect(.not. associated(x), "a failed allocation gives no array")
        out = 0
        call sizes_2_launch(queue, one, out(::2), error)
        call expect_failure(gw_error_invalid, "'out' is not contiguous")
        call pass_assumed_size(out)
        call expect_failure(gw_error_invalid, "'out' is an assumed-size array")
        call sizes_2_launch(queue, gw_launch(num_groups=1, group_size=5000), out, error)
        call expect_failure(gw_error_limit, "5000")
        call expect(all(out == 0), "a refused launch writes nothing")
        call a_kernel_whose_name_goes_on_well_beyond_the_sixty_three__launch(queue, gw_launch(global_size=2))
        call gw_queue_wait(queue, error)
        call expect_failure(gw_error_kernel, "gw_global_size(0) == 1")
    end subroutine
end program
