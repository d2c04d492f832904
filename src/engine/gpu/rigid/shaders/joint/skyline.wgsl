// The factors L·D·Lᵀ of a mechanism's matrix. L has ones on its diagonal, and D is stored beside it.

// The inverse of D, and the same with zeros for the rows whose pivots were too small.
struct Inverses { kept: Rows, sound: Rows }

// What becomes of a row whose pivot is small. Each goes with one kind of matrix: K itself, K with contacts
// folded in, and K for equal masses.
const RAISED = 0u;
const DROPPED = 1u;
const RANKED = 2u;

const LEAST_PIVOT = max(REDUNDANT_ULPS * EPSILON, CONVERGED_FLOOR);

// A block on the diagonal, as far as it has been factored.
struct Pivoting {
    lower: Square,
    inverses: Inverses,
    mobility: Rows,
    redundant: u32,
    // What the rows are given. `scales` is the Rust `scale_of`, but for this block's own part.
    model: BlockModel,
    diagonal: Rows,
    compliance: Rows,
    scales: Rows,
}

// The Rust `MechanismModel::place`, in the matrix at hand.
fn square_of(row: BlockModel, column: u32) -> u32 {
    return row.offset + column - row.first + select(0u, count_in(outline.squares), joint_job.pivots == DROPPED);
}

fn forward_rows(lower: Square, m: Square) -> Square {
    return Square(
        forward6(lower, m[0]), forward6(lower, m[1]), forward6(lower, m[2]),
        forward6(lower, m[3]), forward6(lower, m[4]), forward6(lower, m[5]),
    );
}

fn times_columns(m: Square, v: Rows) -> Square {
    return Square(
        times6(m[0], v), times6(m[1], v), times6(m[2], v), times6(m[3], v), times6(m[4], v), times6(m[5], v),
    );
}

// `sum` + a·bᵀ
fn add_outer(sum: Square, a: Rows, b: Rows) -> Square {
    return Square(
        sum[0] + b * a[0].x, sum[1] + b * a[0].y, sum[2] + b * a[0].z,
        sum[3] + b * a[1].x, sum[4] + b * a[1].y, sum[5] + b * a[1].z,
    );
}

fn squared_entries(m: Square) -> Square {
    return Square(
        times6(m[0], m[0]), times6(m[1], m[1]), times6(m[2], m[2]),
        times6(m[3], m[3]), times6(m[4], m[4]), times6(m[5], m[5]),
    );
}

// Factors one row of blocks: the Rust `Strip::factor`.
fn factor_block_row(block: u32) {
    var own: Pivoting;
    own.model = load_block_model(block);
    own.diagonal = load_row_diagonal(block);
    own.scales = own.diagonal;
    var left = load_entries(square_of(own.model, block));
    for (var column = own.model.first; column < block; column++) {
        let other = load_block_model(column);
        var sums = load_entries(square_of(own.model, column));
        for (var at = max(own.model.first, other.first); at < column; at++) {
            sums = add_product(sums, -1.0, load_scaled(at), load_factors(square_of(other, at)));
            spent += 1u;
        }
        let scaled = forward_rows(load_factors(square_of(other, column)), sums);
        let factors = times_columns(scaled, load_inverses(square_of(other, column)).sound);
        store_scaled(column, scaled);
        store_factors(square_of(own.model, column), factors);
        left = add_product(left, -1.0, scaled, factors);
        own.scales += square_times(squared_entries(factors), load_row_diagonal(column));
        spent += 2u;
    }
    let compliance = load_compliance(block);
    own.compliance = compliance.own;
    own.redundant = load_redundant(block);
    own.lower[0] = pivot(&own, 0u, left[0]);
    own.lower[1] = pivot(&own, 1u, left[1]);
    own.lower[2] = pivot(&own, 2u, left[2]);
    own.lower[3] = pivot(&own, 3u, left[3]);
    own.lower[4] = pivot(&own, 4u, left[4] + Rows(vec3f(), vec3f(compliance.mixed.x, 0.0, 0.0)));
    own.lower[5] = pivot(&own, 5u, left[5] + Rows(vec3f(), vec3f(compliance.mixed.yz, 0.0)));
    store_factors(square_of(own.model, block), own.lower);
    store_inverses(square_of(own.model, block), own.inverses);
    store_redundant(block, own.redundant);
    if joint_job.pivots == RAISED { store_row_mobility(block, own.mobility); }
    spent += 3u;
}

// Gives the row of L.
fn pivot(own: ptr<function, Pivoting>, row: u32, sums: Rows) -> Rows {
    let scaled = forward6((*own).lower, sums);
    let factors = times6(scaled, (*own).inverses.sound);
    let bare = row_of(sums, row) - dot6(scaled, factors);
    let least = row_of((*own).diagonal, row) * LEAST_PIVOT;
    let bit = 1u << row;
    var size = bare + row_of((*own).compliance, row);
    var sound = size > least;
    var kept = row < (*own).model.rows && ((*own).redundant & bit) == 0u;
    if joint_job.pivots == RANKED {
        let scale = row_of((*own).scales, row) + dot6(times6(factors, factors), (*own).diagonal);
        let counts = (*own).model.on_loop && row < (*own).model.equalities;
        size = bare;
        sound = bare > scale * singular_share() + TINY;
        kept = counts && sound;
        (*own).redundant = ((*own).redundant & ~bit) | select(0u, bit, counts && !sound);
    } else {
        size = max(size, least);
        kept = kept && (sound || joint_job.pivots == RAISED);
    }
    let inverse = in_one_row(row, select(0.0, 1.0 / max(size, TINY), kept));
    (*own).inverses.kept += inverse;
    if sound { (*own).inverses.sound += inverse; }
    (*own).mobility += in_one_row(row, max(bare, least));
    return factors + in_one_row(row, 1.0);
}

// Sets `steps`.
fn solve_skyline(noise: f32) {
    for (var block = outline.blocks.x; block < outline.blocks.y; block++) {
        let own = load_block_model(block);
        var sums = load_row_residual(block) * -1.0;
        for (var column = own.first; column < block; column++) {
            sums -= square_times(load_factors(square_of(own, column)), load_products(column));
        }
        let left = forward_beyond(load_factors(square_of(own, block)), sums, load_row_scale(block), noise);
        store_products(block, left);
        store_steps(block, times6(left, load_inverses(square_of(own, block)).kept));
    }
    for (var end = outline.blocks.y; end > outline.blocks.x; end--) {
        let own = load_block_model(end - 1u);
        let steps = backward6(load_factors(square_of(own, end - 1u)), load_steps(end - 1u));
        store_steps(end - 1u, steps);
        for (var column = own.first; column + 1u < end; column++) {
            let factors = load_factors(square_of(own, column));
            store_steps(column, load_steps(column) - transposed_times(factors, steps));
        }
    }
    spent += 2u * (count_in(outline.blocks) + count_in(outline.squares));
}

// L⁻¹·v, in which a speed within `noise` counts as none.
fn forward_beyond(l: Square, v: Rows, scale: Rows, noise: f32) -> Rows {
    let a = beyond_noise(v[0].x, scale[0].x, noise);
    let b = beyond_noise(v[0].y - l[1][0].x * a, scale[0].y, noise);
    let top = vec3f(a, b, beyond_noise(v[0].z - l[2][0].x * a - l[2][0].y * b, scale[0].z, noise));
    let d = beyond_noise(v[1].x - dot(l[3][0], top), scale[1].x, noise);
    let e = beyond_noise(v[1].y - dot(l[4][0], top) - l[4][1].x * d, scale[1].y, noise);
    let f = beyond_noise(v[1].z - dot(l[5][0], top) - l[5][1].x * d - l[5][1].y * e, scale[1].z, noise);
    return Rows(top, vec3f(d, e, f));
}

fn beyond_noise(value: f32, scale: f32, noise: f32) -> f32 {
    return select(0.0, value, abs(value) * scale > noise);
}
