/* The function that a backend calls. It walks a range of groups and runs each in the layout that fits it. */
#include "emit.h"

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

enum { SCRATCH_ALIGNMENT = 256 };

/* Scratch memory holds the static shared arrays, the contexts and the private arrays, in that order and with
 * padding around each. */
typedef struct scratch_plan {
    uint64_t alignment, shared_offset, context_offset, private_offset, bytes;
} scratch_plan;

static scratch_plan plan_scratch(const build *code)
{
    const unit *u = code->flow->unit;
    scratch_plan plan = {.alignment = align_up(u->alignment, SCRATCH_ALIGNMENT)};
    plan.shared_offset = align_up(SHARED_PADDING, plan.alignment);
    plan.context_offset = align_up(plan.shared_offset + u->shared_bytes + SHARED_PADDING, SCRATCH_ALIGNMENT);
    plan.private_offset =
        align_up(plan.context_offset + code->context_bytes + SHARED_PADDING, plan.alignment);
    plan.bytes =
        plan.private_offset + code->private_bytes + SHARED_PADDING + plan.alignment - SCRATCH_ALIGNMENT;
    return plan;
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

static LLVMValueRef aligned_scratch(const ir *m, LLVMValueRef scratch, uint64_t alignment)
{
    LLVMValueRef short_by = LLVMBuildNeg(m->builder, LLVMBuildPtrToInt(m->builder, scratch, m->i64, ""), "");
    LLVMValueRef lacking_bits = ir_int(m->i64, (int64_t)alignment - SCRATCH_ALIGNMENT);
    return ir_offset(m, scratch, LLVMBuildAnd(m->builder, short_by, lacking_bits, ""));
}

/* The groups of a cooperative kernel each have their own. */
static LLVMValueRef memory_of(const ir *m, const build *code, unsigned parameter, LLVMValueRef group)
{
    LLVMValueRef entry = code->entry, memory = LLVMGetParam(entry, parameter);
    if (!code->flow->unit->kernel->is_cooperative) return memory;
    LLVMValueRef stride =
        ir_load(m, m->i64, ir_offset_by(m, LLVMGetParam(entry, ENTRY_FAULT), offsetof(gw_cpu_grid, stride)),
                sizeof(uint64_t));
    LLVMValueRef earlier = LLVMBuildSub(m->builder, group, LLVMGetParam(entry, ENTRY_FIRST), "");
    return ir_offset(m, memory, LLVMBuildMul(m->builder, earlier, stride, ""));
}

/* `place` is the first group's within the dispatch, and `joined` counts the groups of a strip. */
static void run_group(const ir *m, const build *code, LLVMValueRef entry, LLVMValueRef group,
                      const LLVMValueRef *place, LLVMValueRef joined)
{
    const scratch_plan plan = plan_scratch(code);
    LLVMValueRef geometry = LLVMGetParam(entry, ENTRY_GEOMETRY),
                 own = memory_of(m, code, ENTRY_SCRATCH, group),
                 scratch = aligned_scratch(m, own, plan.alignment);
    LLVMValueRef arguments[PARAMETER_COUNT] = {
        [PARAMETER_ARGUMENTS] = LLVMGetParam(entry, ENTRY_ARGUMENTS),
        [PARAMETER_GEOMETRY] = geometry,
        [PARAMETER_STATIC_SHARED] = ir_offset_by(m, scratch, (int64_t)plan.shared_offset),
        [PARAMETER_CONTEXT] = ir_offset_by(m, scratch, (int64_t)plan.context_offset),
        [PARAMETER_PRIVATE] = ir_offset_by(m, scratch, (int64_t)plan.private_offset),
        [PARAMETER_DYNAMIC_SHARED] = memory_of(m, code, ENTRY_DYNAMIC_SHARED, group),
        [PARAMETER_FAULT] = LLVMGetParam(entry, ENTRY_FAULT),
        [PARAMETER_THREAD_ITEMS] = LLVMGetParam(entry, ENTRY_THREAD_ITEMS)};
    LLVMValueRef first_node = code->flow->unit->kernel->is_cooperative ? own : NULL;
    arguments[PARAMETER_FIRST_NODE] =
        first_node ? ir_load(m, m->i32, first_node, sizeof(uint32_t)) : ir_int(m->i32, 0);
    for (unsigned axis = 0; axis < 3; axis++) {
        const uint32_t declared = code->flow->unit->kernel->limits.group_size[axis];
        LLVMValueRef first = load_geometry(m, geometry, m->i32, offsetof(gw_geometry, first_group), axis);
        LLVMValueRef id = LLVMBuildAdd(m->builder, first, place[axis], "");
        LLVMValueRef count = axis == 0 ? joined : ir_int(m->i64, 1);
        arguments[PARAMETER_GROUP_ID + axis] = id;
        arguments[PARAMETER_GROUP_SIZE + axis] = declared && LLVMIsConstant(count)
                                                     ? ir_int(m->i32, declared)
                                                     : real_extent(m, geometry, id, count, axis);
    }
    LLVMBasicBlockRef done = ir_block(m, "group.done");
    for (unsigned i = 0; i < code->layout_count; i++) {
        LLVMBasicBlockRef otherwise = done;
        if (i + 1 < code->layout_count) {
            LLVMBasicBlockRef chosen = ir_block(m, "chosen");
            otherwise = ir_block(m, "otherwise");
            LLVMBuildCondBr(m->builder, fits(m, &code->layouts[i], arguments + PARAMETER_GROUP_SIZE), chosen,
                            otherwise);
            ir_move_to(m, chosen);
        }
        LLVMValueRef next_node = ir_call(m, code->group_functions[i], arguments, PARAMETER_COUNT);
        if (first_node) ir_store(m, next_node, first_node, sizeof(uint32_t));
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

static void walk_groups(const ir *m, const build *code, LLVMValueRef entry)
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
    LLVMValueRef most = groups_per_strip(m, LLVMGetParam(entry, ENTRY_GEOMETRY), code->layouts);
    LLVMBasicBlockRef test = ir_block(m, "test"), body = ir_block(m, "group"), done = ir_block(m, "done");
    LLVMBuildBr(b, test);
    ir_move_to(m, test);
    LLVMValueRef group = ir_read(m, group_slot);
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntULT, group, LLVMGetParam(entry, ENTRY_END), ""), body, done);

    ir_move_to(m, body);
    for (unsigned axis = 0; axis < 3; axis++) place[axis] = ir_read(m, slots[axis]);
    LLVMValueRef joined = most;
    if (code->layouts->strip_columns) {
        LLVMValueRef in_row = LLVMBuildZExt(b, LLVMBuildSub(b, counts[0], place[0], ""), m->i64, "");
        LLVMValueRef in_range = LLVMBuildSub(b, LLVMGetParam(entry, ENTRY_END), group, "");
        joined =
            ir_binary_intrinsic(m, "llvm.umin", most, ir_binary_intrinsic(m, "llvm.umin", in_row, in_range));
    }
    run_group(m, code, entry, group, place, joined);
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

void emit_entry(build *code)
{
    const flow *f = code->flow;
    const ir *m = f->m;
    const machine *target = code->target;
    const char *const name =
        format_text("%s.%s.%u", f->unit->kernel->code_symbol, part_name(code), f->unit->subgroup_size);
    LLVMTypeRef parameters[ENTRY_COUNT];
    for (unsigned i = 0; i < ENTRY_COUNT; i++)
        parameters[i] = i == ENTRY_FIRST || i == ENTRY_END ? m->i64
                        : i == ENTRY_THREAD_ITEMS          ? m->i32
                                                           : m->pointer;
    LLVMValueRef entry = add_machine_function(m, target, name, m->none, parameters, ENTRY_COUNT);
    code->entry = entry;
    LLVMSetLinkage(entry, LLVMExternalLinkage);
    LLVMSetVisibility(entry, LLVMHiddenVisibility);
    ir_add_attribute(m, entry, ENTRY_GEOMETRY + 1, "noalias");
    walk_groups(m, code, entry);

    const unsigned batch_items = f->has_turns || !code->layouts->strip_columns ? code->layouts->strip_columns
                                                                               : lanes_of(code->layouts);
    const unsigned device_width = f->unit->job->fixed_subgroup_size ? 0 : f->unit->subgroup_size;
    LLVMValueRef fields[] = {entry, ir_int(m->i64, (int64_t)plan_scratch(code).bytes),
                             ir_int(m->i32, target->isa + (code->by_items ? GW_VECTOR_BY_ITEMS : 0)),
                             ir_int(m->i32, device_width), ir_int(m->i64, batch_items)};
    code->descriptor = LLVMConstStructInContext(m->context, fields, COUNT_OF(fields), false);
}

bool emit_tables(compilation *c)
{
    const ir *m = &c->ir;
    LLVMTypeRef field_types[] = {m->pointer, m->i64, m->i32, m->i32, m->i64};
    LLVMTypeRef row_type = LLVMStructTypeInContext(m->context, field_types, COUNT_OF(field_types), false);
    for (const unit *u = c->units, *const end = u + c->unit_count; u < end;) {
        const vectorizer_kernel *const kernel = u->kernel;
        LLVMValueRef rows[MAX_UNITS_PER_KERNEL * MAX_BUILDS + 1];
        unsigned count = 0;
        for (; u < end && u->kernel == kernel; u++)
            for (unsigned i = 0; i < u->flow->build_count; i++) rows[count++] = u->flow->builds[i].descriptor;
        rows[count++] = LLVMConstNull(row_type);
        LLVMValueRef table = LLVMAddGlobal(m->module, LLVMArrayType2(row_type, count), kernel->code_symbol);
        LLVMSetInitializer(table, LLVMConstArray2(row_type, rows, count));
        LLVMSetGlobalConstant(table, true);
        LLVMSetVisibility(table, LLVMHiddenVisibility);
    }
    return true;
}
