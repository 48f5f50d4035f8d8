/* The function that a backend calls. It walks a range of groups and runs each in the layout that fits it. */
#include "lanes/lanes.h"

#include <stdio.h>

/* The parameters of a gw_vector_function. */
enum {
    ENTRY_ARGUMENTS,
    ENTRY_GEOMETRY,
    ENTRY_FIRST,
    ENTRY_END,
    ENTRY_SCRATCH,
    ENTRY_DYNAMIC_SHARED,
    ENTRY_FAULT,
    ENTRY_THREAD_ITEMS,
    ENTRY_COUNT
};

enum { SCRATCH_ALIGNMENT = 256, MAX_NAME = 256 };

/* A kernel's group functions for one machine. Their scratch memory holds the static shared arrays, the
 * contexts and the private arrays, in that order and with padding around each. */
typedef struct versions {
    layout layouts[MAX_LAYOUTS];
    LLVMValueRef functions[MAX_LAYOUTS];
    unsigned count;
    uint64_t alignment, shared_offset, context_offset, private_offset, scratch_bytes;
} versions;

LLVMValueRef load_geometry(const ir *m, LLVMValueRef geometry, LLVMTypeRef type, size_t field, unsigned axis)
{
    const unsigned bytes = ir_bits(m, type) / 8;
    return ir_load(m, type, ir_offset_by(m, geometry, (int64_t)(field + (size_t)axis * bytes)), bytes);
}

static LLVMValueRef add_group_function(const ir *m, const flow *f, const machine *target, const layout *l)
{
    char name[MAX_NAME];
    snprintf(name, sizeof name, "%s.%s.%ux%u", f->unit->kernel->name, target->name, l->columns, l->rows);
    LLVMTypeRef parameters[PARAMETER_COUNT];
    for (unsigned i = 0; i < PARAMETER_COUNT; i++)
        parameters[i] = i < PARAMETER_THREAD_ITEMS ? m->pointer : m->i32;
    LLVMValueRef function = add_machine_function(m, target, name, m->none, parameters, PARAMETER_COUNT);
    for (unsigned i = 0; i < PARAMETER_FAULT; i++) ir_add_attribute(m, function, i + 1, "noalias");
    for (unsigned i = 0; i < PARAMETER_COUNT; i++) ir_add_attribute(m, function, i + 1, "noundef");
    return function;
}

static void remark_on_layout(const flow *f, const machine *target, const layout *l)
{
    const char *const place = f->unit->kernel->place;
    if (lanes_of(l) == 1)
        fprintf(stderr, "%s: remark: one item at a time, since several may spin for locks\n", place);
    else
        fprintf(stderr, "%s: remark: %u lanes at a time on %s, in %u %s%s\n", place, lanes_of(l),
                target->name, l->rows, l->rows == 1 ? "row" : "rows",
                l->strip_columns ? " across groups" : "");
}

static versions emit_versions(ir *m, flow *f, const machine *target, bool remarks)
{
    versions all = {0};
    all.count = choose_layouts(f, target, all.layouts);
    uint64_t context_bytes = 0, private_bytes = 0;
    for (unsigned i = 0; i < all.count; i++) {
        const layout *l = &all.layouts[i];
        find_shapes(m, f, l);
        find_lifetimes(m, f);
        all.functions[i] = add_group_function(m, f, target, l);
        emitter e = {m,
                     m->builder,
                     f,
                     l,
                     target,
                     lanes_of(l),
                     remarks && i == 0,
                     all.functions[i],
                     .held = IR_NEW(m, holding, f->value_count)};
        if (e.remarks) remark_on_layout(f, target, l);
        const uint64_t context = emit_regions(&e);
        const uint64_t private_arrays =
            f->unit->private_bytes * e.lanes * (f->has_barriers ? l->max_vectors : 1);
        if (context > context_bytes) context_bytes = context;
        if (private_arrays > private_bytes) private_bytes = private_arrays;
    }
    all.alignment = align_up(f->unit->alignment, SCRATCH_ALIGNMENT);
    all.shared_offset = align_up(SHARED_PADDING, all.alignment);
    all.context_offset =
        align_up(all.shared_offset + f->unit->shared_bytes + SHARED_PADDING, SCRATCH_ALIGNMENT);
    all.private_offset = align_up(all.context_offset + context_bytes + SHARED_PADDING, all.alignment);
    all.scratch_bytes =
        all.private_offset + private_bytes + SHARED_PADDING + all.alignment - SCRATCH_ALIGNMENT;
    return all;
}

static LLVMValueRef fits(const ir *m, const layout *l, const LLVMValueRef *size)
{
    LLVMBuilderRef b = m->builder;
    LLVMValueRef spare_columns = LLVMBuildURem(b, size[0], ir_int(m->i32, l->columns), "");
    LLVMValueRef spare_rows = LLVMBuildURem(b, size[1], ir_int(m->i32, l->rows), "");
    return LLVMBuildIsNull(b, LLVMBuildOr(b, spare_columns, spare_rows, ""), "");
}

static LLVMValueRef full_extent(const ir *m, LLVMValueRef geometry, unsigned axis)
{
    return LLVMBuildZExt(
        m->builder, load_geometry(m, geometry, m->i32, offsetof(gw_geometry, group_size), axis), m->i64, "");
}

/* Of `count` groups from `group_id` on. */
static LLVMValueRef real_extent(const ir *m, LLVMValueRef geometry, LLVMValueRef group_id, LLVMValueRef count,
                                unsigned axis)
{
    LLVMBuilderRef b = m->builder;
    LLVMValueRef full = full_extent(m, geometry, axis);
    LLVMValueRef before = LLVMBuildMul(b, LLVMBuildZExt(b, group_id, m->i64, ""), full, "");
    LLVMValueRef left = LLVMBuildSub(
        b, load_geometry(m, geometry, m->i64, offsetof(gw_geometry, global_size), axis), before, "");
    return LLVMBuildTrunc(b, ir_binary_intrinsic(m, "llvm.umin", left, LLVMBuildMul(b, count, full, "")),
                          m->i32, "");
}

static LLVMValueRef aligned_scratch(const ir *m, LLVMValueRef entry, const versions *all)
{
    LLVMValueRef scratch = LLVMGetParam(entry, ENTRY_SCRATCH);
    LLVMValueRef short_by = LLVMBuildNeg(m->builder, LLVMBuildPtrToInt(m->builder, scratch, m->i64, ""), "");
    LLVMValueRef lacking_bits = ir_int(m->i64, (int64_t)all->alignment - SCRATCH_ALIGNMENT);
    return ir_offset(m, scratch, LLVMBuildAnd(m->builder, short_by, lacking_bits, ""));
}

/* `place` is the first group's within the dispatch, and `joined` counts the groups of a strip. */
static void run_group(const ir *m, const flow *f, LLVMValueRef entry, const versions *all,
                      const LLVMValueRef *place, LLVMValueRef joined)
{
    LLVMValueRef geometry = LLVMGetParam(entry, ENTRY_GEOMETRY), scratch = aligned_scratch(m, entry, all);
    LLVMValueRef arguments[PARAMETER_COUNT] = {
        [PARAMETER_ARGUMENTS] = LLVMGetParam(entry, ENTRY_ARGUMENTS),
        [PARAMETER_GEOMETRY] = geometry,
        [PARAMETER_STATIC_SHARED] = ir_offset_by(m, scratch, (int64_t)all->shared_offset),
        [PARAMETER_CONTEXT] = ir_offset_by(m, scratch, (int64_t)all->context_offset),
        [PARAMETER_PRIVATE] = ir_offset_by(m, scratch, (int64_t)all->private_offset),
        [PARAMETER_DYNAMIC_SHARED] = LLVMGetParam(entry, ENTRY_DYNAMIC_SHARED),
        [PARAMETER_FAULT] = LLVMGetParam(entry, ENTRY_FAULT),
        [PARAMETER_THREAD_ITEMS] = LLVMGetParam(entry, ENTRY_THREAD_ITEMS)};
    for (unsigned axis = 0; axis < 3; axis++) {
        const uint32_t declared = f->unit->kernel->limits.group_size[axis];
        LLVMValueRef first = load_geometry(m, geometry, m->i32, offsetof(gw_geometry, first_group), axis);
        LLVMValueRef id = LLVMBuildAdd(m->builder, first, place[axis], "");
        LLVMValueRef count = axis == 0 ? joined : ir_int(m->i64, 1);
        arguments[PARAMETER_GROUP_ID + axis] = id;
        arguments[PARAMETER_GROUP_SIZE + axis] = declared && LLVMIsConstant(count)
                                                     ? ir_int(m->i32, declared)
                                                     : real_extent(m, geometry, id, count, axis);
    }
    LLVMBasicBlockRef done = ir_block(m, "group.done");
    for (unsigned i = 0; i < all->count; i++) {
        LLVMBasicBlockRef otherwise = done;
        if (i + 1 < all->count) {
            LLVMBasicBlockRef chosen = ir_block(m, "chosen");
            otherwise = ir_block(m, "otherwise");
            LLVMBuildCondBr(m->builder, fits(m, &all->layouts[i], arguments + PARAMETER_GROUP_SIZE), chosen,
                            otherwise);
            ir_move_to(m, chosen);
        }
        ir_call(m, all->functions[i], arguments, PARAMETER_COUNT);
        LLVMBuildBr(m->builder, done);
        ir_move_to(m, otherwise);
    }
}

/* How many groups fill a strip: at least one. */
static LLVMValueRef groups_per_strip(const ir *m, LLVMValueRef geometry, const layout *l)
{
    if (!l->strip_columns) return ir_int(m->i64, 1);
    LLVMValueRef fitting =
        LLVMBuildUDiv(m->builder, ir_int(m->i64, l->strip_columns), full_extent(m, geometry, 0), "");
    return ir_binary_intrinsic(m, "llvm.umax", fitting, ir_int(m->i64, 1));
}

static void walk_groups(const ir *m, const flow *f, LLVMValueRef entry, const versions *all)
{
    LLVMBuilderRef b = m->builder;
    LLVMValueRef slots[3], counts[3], place[3], rest = LLVMGetParam(entry, ENTRY_FIRST),
                                                group_slot = ir_slot(m, m->i64);
    ir_write(m, group_slot, rest);
    for (unsigned axis = 0; axis < 3; axis++) {
        counts[axis] = load_geometry(m, LLVMGetParam(entry, ENTRY_GEOMETRY), m->i32,
                                     offsetof(gw_geometry, dispatch_groups), axis);
        LLVMValueRef count = LLVMBuildZExt(b, counts[axis], m->i64, "");
        slots[axis] = ir_slot(m, m->i32);
        ir_write(m, slots[axis],
                 LLVMBuildTrunc(b, axis == 2 ? rest : LLVMBuildURem(b, rest, count, ""), m->i32, ""));
        rest = LLVMBuildUDiv(b, rest, count, "");
    }
    LLVMValueRef most = groups_per_strip(m, LLVMGetParam(entry, ENTRY_GEOMETRY), all->layouts);
    LLVMBasicBlockRef test = ir_block(m, "test"), body = ir_block(m, "group"), done = ir_block(m, "done");
    LLVMBuildBr(b, test);
    ir_move_to(m, test);
    LLVMValueRef group = ir_read(m, group_slot);
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntULT, group, LLVMGetParam(entry, ENTRY_END), ""), body, done);

    ir_move_to(m, body);
    for (unsigned axis = 0; axis < 3; axis++) place[axis] = ir_read(m, slots[axis]);
    LLVMValueRef joined = most;
    if (all->layouts->strip_columns) {
        LLVMValueRef in_row = LLVMBuildZExt(b, LLVMBuildSub(b, counts[0], place[0], ""), m->i64, "");
        LLVMValueRef in_range = LLVMBuildSub(b, LLVMGetParam(entry, ENTRY_END), group, "");
        joined =
            ir_binary_intrinsic(m, "llvm.umin", most, ir_binary_intrinsic(m, "llvm.umin", in_row, in_range));
    }
    run_group(m, f, entry, all, place, joined);
    LLVMValueRef carry = joined;
    for (unsigned axis = 0; axis < 3; axis++) {
        LLVMValueRef next = LLVMBuildAdd(b, place[axis], LLVMBuildIntCast2(b, carry, m->i32, false, ""), "");
        carry = LLVMBuildICmp(b, LLVMIntEQ, next, counts[axis], "");
        ir_write(m, slots[axis], LLVMBuildSelect(b, carry, ir_int(m->i32, 0), next, ""));
    }
    ir_write(m, group_slot, LLVMBuildAdd(b, group, joined, ""));
    LLVMBuildBr(b, test);
    ir_move_to(m, done);
    LLVMBuildRetVoid(b);
}

LLVMValueRef emit_entry(ir *m, flow *f, const machine *target, bool remarks, gw_vector_code *code)
{
    const versions all = emit_versions(m, f, target, remarks);
    code->scratch_bytes = all.scratch_bytes;
    code->batch_items = f->has_turns ? all.layouts->strip_columns : 0;
    char name[MAX_NAME];
    snprintf(name, sizeof name, "%s.%s", f->unit->kernel->name, target->name);
    LLVMTypeRef parameters[ENTRY_COUNT];
    for (unsigned i = 0; i < ENTRY_COUNT; i++)
        parameters[i] = i == ENTRY_FIRST || i == ENTRY_END ? m->i64
                        : i == ENTRY_THREAD_ITEMS          ? m->i32
                                                           : m->pointer;
    LLVMValueRef entry = add_machine_function(m, target, name, m->none, parameters, ENTRY_COUNT);
    ir_add_attribute(m, entry, ENTRY_GEOMETRY + 1, "noalias");
    walk_groups(m, f, entry, &all);
    return entry;
}
