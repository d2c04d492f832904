// Joints in Newton's method. A block has two sets of six terms. The first has one for each row: its
// equality, or its passive forces. The second has a ball's friction in its three rows, or else the drive,
// the friction and the two limits of its axis.

// Impulses count from the sweeps' own, so an absent term has both bounds at zero. `residual` includes J·y.
// If they are `round`, the last three are projected onto the ball within their bounds.
struct Terms { residual: Rows, compliance: Rows, low: Rows, high: Rows, last: Rows, round: bool }
// λ, and how it falls as J·y rises: by the diagonal `stiffness`, less normal·normalᵀ in the last three.
struct TermImpulses { added: Rows, stiffness: Rows, normal: vec3f }
// A joint or a sum: its block, and the joints and weights of the rows that a sum adds up.
struct Coupled { block: u32, is_sum: bool, joints: vec2u, weights: mat2x3f }

// Opens a mechanism, and says whether it lies in the island at hand.
fn opens_in_island(index: u32) -> bool {
    open_mechanism(index);
    spent += 12u;
    return mechanism.island == newton.island;
}

// From a block's rows to its second set, and back.
fn to_second(own: BlockModel, rows: Rows) -> Rows {
    return replace_rows(rows, select(0u, ~0u, has_axis_law(own)), in_all_rows(row_of(rows, own.equalities)));
}

fn from_second(own: BlockModel, terms: Rows) -> Rows {
    let sum = in_one_row(own.equalities, sum_of(terms[0] + terms[1]));
    return replace_rows(terms, select(0u, ~0u, has_axis_law(own)), sum);
}

// The Rust `project`, once the residual has moved this `way`.
fn project_terms(terms: Terms, way: Rows) -> TermImpulses {
    let penalty = joint_job.penalty;
    let softness = terms.compliance * penalty + in_all_rows(1.0);
    let stiffness = Rows(penalty / softness[0], penalty / softness[1]);
    let free = times6(terms.last * (1.0 / penalty) - (terms.residual + way), stiffness);
    if terms.round { return project_onto_ball(terms, free[1], stiffness[1].x); }
    let added = Rows(max(min(free[0], terms.high[0]), terms.low[0]), max(min(free[1], terms.high[1]), terms.low[1]));
    return TermImpulses(added, Rows(
        select(vec3f(), stiffness[0], (free[0] > terms.low[0]) & (free[0] < terms.high[0])),
        select(vec3f(), stiffness[1], (free[1] > terms.low[1]) & (free[1] < terms.high[1])),
    ), vec3f());
}

fn project_onto_ball(terms: Terms, free: vec3f, stiffness: f32) -> TermImpulses {
    let centre = (terms.low[1] + terms.high[1]) * 0.5;
    let radius = (terms.high[1].x - terms.low[1].x) * 0.5;
    let size = length(free - centre);
    if size <= radius { return TermImpulses(Rows(vec3f(), free), Rows(vec3f(), vec3f(stiffness)), vec3f()); }
    let normal = (free - centre) / size;
    let reduced = stiffness * radius / size;
    return TermImpulses(Rows(vec3f(), centre + normal * radius), Rows(vec3f(), vec3f(reduced)), normal * sqrt(reduced));
}

fn cost_of_terms(terms: Terms, way: Rows) -> f32 {
    let added = project_terms(terms, way).added;
    let work = dot6(added, terms.residual + way + times6(terms.compliance, added) * 0.5);
    return -work - dot6(added, added) / (2.0 * joint_job.penalty);
}

// As `evaluate_patch`. It leaves each row's added impulse in `steps`.
fn evaluate_joints(distance: f32) {
    for (var index = 0u; index < job.mechanism_count; index++) {
        if !opens_in_island(index) { continue; }
        for (var block = outline.blocks.x; block < outline.blocks.y; block++) {
            let own = load_block_model(block);
            let way = load_row_along(block) * distance;
            var first = load_first_terms(block);
            var second = load_second_terms(block);
            first.residual += way;
            second.residual += to_second(own, way);
            store_first_terms(block, first);
            store_second_terms(block, second);
            let now = array(project_terms(first, Rows()), project_terms(second, Rows()));
            let scale = load_row_scale(block);
            let steps = times6(now[0].added + from_second(own, now[1].added), scale);
            let stiffness = times6(now[0].stiffness + from_second(own, now[1].stiffness), times6(scale, scale));
            newton.problem.stale = newton.problem.stale || largest6(stiffness - load_row_stiffness(block)) > 0.0;
            store_steps(block, steps);
            store_row_stiffness(block, stiffness);
            store_row_normal(block, now[1].normal * scale[1]);

            let changes = array(now[0].added - first.last, now[1].added - second.last);
            let found = &newton.problem.found;
            (*found).error = max((*found).error, max(largest6(changes[0]), largest6(changes[1])) / joint_job.penalty);
            (*found).change += (dot6(changes[0], changes[0]) + dot6(changes[1], changes[1])) / joint_job.penalty;
            (*found).noise += dot6(times6(steps, steps), load_row_diagonal(block));
        }
        respond();
        for (var member = outline.members.x; member < outline.free_end; member++) {
            let place = load_place(body_of(member));
            store_added(place, load_added(place) + load_member_impulse(member));
        }
        spent += count_in(outline.blocks) + count_in(outline.members);
    }
}

// The columns of J·S for one of the four ends.
fn columns_of(own: Coupled, end: u32, place: u32) -> Square {
    var j = jacobian_of(2u * own.joints[end / 2u] + end % 2u);
    if own.is_sum {
        let row = transposed_times(j, Rows(vec3f(), select(own.weights[0], own.weights[1], end >= 2u)));
        j = Square(row, Rows(), Rows(), Rows(), Rows(), Rows());
    }
    let root = load_mass_root(place);
    return Square(
        square_times(j, Twist(UNIT[0] * root.linear, vec3f())),
        square_times(j, Twist(UNIT[1] * root.linear, vec3f())),
        square_times(j, Twist(UNIT[2] * root.linear, vec3f())),
        square_times(j, Twist(vec3f(), root.angular[0])),
        square_times(j, Twist(vec3f(), root.angular[1])),
        square_times(j, Twist(vec3f(), root.angular[2])),
    );
}

// It counts the mechanisms in `at`, and their joints and sums in `column`.
fn assemble_joints() {
    while newton.at < job.mechanism_count && has_budget() {
        if !opens_in_island(newton.at) || newton.column == count_in(outline.blocks) {
            newton.at += 1u;
            newton.column = 0u;
            continue;
        }
        let own = coupled_at(newton.column);
        let places = places_of(own);
        let ends = select(2u, 4u, own.is_sum);
        for (var pair = 0u; pair < ends * ends; pair++) {
            let row = places[pair / ends];
            let column = places[pair % ends];
            if row == NONE || column > row { continue; }
            let j = columns_of(own, pair / ends, row);
            let normal = Rows(vec3f(), load_row_normal(own.block));
            let plain = times_columns(j, load_row_stiffness(own.block));
            let answers = add_outer(plain, square_times(j, normal) * -1.0, normal);
            let index = block_index(load_skyline(row), column);
            store_square(index, add_product(load_square(index), 1.0, answers, columns_of(own, pair % ends, column)));
        }
        newton.column += 1u;
        spent += ends * ends;
    }
    if newton.at == job.mechanism_count { enter_phase(FACTOR); }
}

// As `on_line`, for all. The `first` call of a search finds how the rows change along it.
fn joints_on_line(distance: f32, first: bool) -> vec3f {
    var sums = vec3f();
    for (var index = 0u; index < job.mechanism_count; index++) {
        if !opens_in_island(index) { continue; }
        if first { multiply(STRIDES); }
        for (var block = outline.blocks.x; block < outline.blocks.y; block++) {
            let along = times6(load_products(block), load_row_scale(block));
            store_row_along(block, along);
            sums += terms_on_line(load_first_terms(block), along, distance)
                + terms_on_line(load_second_terms(block), to_second(load_block_model(block), along), distance);
        }
        spent += count_in(outline.blocks);
    }
    return sums;
}

fn terms_on_line(terms: Terms, along: Rows, distance: f32) -> vec3f {
    let now = project_terms(terms, along * distance);
    let work = times6(now.added, along);
    let outward = dot(now.normal, along[1]);
    let curvature = dot6(now.stiffness, times6(along, along)) - outward * outward;
    return vec3f(-dot6(now.added, along), curvature, sum_of(abs(work[0]) + abs(work[1])));
}

// As a round starts.
fn accept_terms() {
    for (var index = 0u; index < job.mechanism_count; index++) {
        if !opens_in_island(index) { continue; }
        for (var block = outline.blocks.x; block < outline.blocks.y; block++) {
            var first = load_first_terms(block);
            var second = load_second_terms(block);
            first.last = project_terms(first, Rows()).added;
            second.last = project_terms(second, Rows()).added;
            store_first_terms(block, first);
            store_second_terms(block, second);
        }
        spent += count_in(outline.blocks);
    }
}

fn scatter_joints() {
    for (var index = 0u; index < job.mechanism_count; index++) {
        if !opens_in_island(index) { continue; }
        for (var block = outline.blocks.x; block < outline.blocks.y; block++) {
            store_row_impulse(block, load_swept_impulse(block) + load_steps(block));
        }
        spent += count_in(outline.blocks);
    }
}
