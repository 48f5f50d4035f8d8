/* The host's side, which main.c includes once for each type. It defines `real` as the type, and TYPED(name)
 * as the name with that suffix. The launches and the array calls pick by their arguments. */

/* Runs on the device, and gives the results in double for the checks. */
static outcome TYPED(simulate)(gw_queue *queue, uint32_t size, uint32_t steps)
{
    const uint32_t count = 4 * size * size * size;
    const double side = cbrt(count / DENSITY);
    const TYPED(box) space = {(real)side, (int32_t)(side / CUTOFF)};
    const size_t cell_count = (size_t)space.cells * (size_t)space.cells * (size_t)space.cells;
    const gw_launch each_atom = {.global_size = GW_DIM(count)};

    TYPED(atom) *atoms = device_array(queue, count, sizeof *atoms);
    TYPED(atom) *spare = device_array(queue, count, sizeof *spare);
    uint32_t *const cells = device_array(queue, count, sizeof *cells);
    uint32_t *const order = device_array(queue, count, sizeof *order);
    uint32_t *const cell_starts = device_array(queue, cell_count + 1, sizeof *cell_starts);
    real *const energies = device_array(queue, count, sizeof *energies);
    real *const totals = device_array(queue, steps + 1, sizeof *totals);

    make_crystal_launch(queue, each_atom, space, size, SEED, atoms);
    remove_momentum_launch(queue, (gw_launch){.num_groups = GW_DIM(1)}, count, atoms);
    for (uint32_t step = 0; step <= steps; step++) {
        const real time_step = step ? (real)TIME_STEP : 0; /* the first only measures the crystal */
        kick_and_drift_launch(queue, each_atom, space, time_step, atoms, cells, order);

        /* One bin more than there are cells, so that the last cell has an end. */
        gw_array_histogram(queue, cell_starts, cell_count + 1, cells, count);
        gw_array_scan_exclusive(queue, cell_starts, cell_starts, cell_count + 1, GW_ADD);
        gw_array_sort_pairs(queue, cells, order, count); /* stable, so the order is the same on every run */
        reorder_launch(queue, each_atom, order, atoms, spare);
        TYPED(atom) *const unsorted = atoms;
        atoms = spare, spare = unsorted;

        push_and_kick_launch(queue, each_atom, space, time_step, cell_starts, atoms, energies);
        gw_array_reduce(queue, &totals[step], energies, count, GW_ADD);
    }

    TYPED(atom) *const last = download(queue, atoms, count, sizeof *last);
    real *const history = download(queue, totals, steps + 1, sizeof *history);
    outcome result = {count, space.side, host_array(count, sizeof(atom_double)), history[steps], 0};
    for (uint32_t i = 0; i < count; i++)
        result.atoms[i] = (atom_double){WIDEN(last[i].place), WIDEN(last[i].velocity), WIDEN(last[i].force)};
    const double start = history[0];
    for (uint32_t step = 1; step <= steps; step++) {
        const double change = fabs(history[step] - start);
        if (!(change <= result.drift)) result.drift = change;
    }

    free(last), free(history);
    gw_free(atoms), gw_free(spare), gw_free(cells), gw_free(order), gw_free(cell_starts);
    gw_free(energies), gw_free(totals);
    return result;
}

#undef real
#undef TYPED
