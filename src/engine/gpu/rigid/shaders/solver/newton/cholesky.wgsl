// A symmetric matrix with a 6×6 block for each pair of bodies, and its Cholesky factor. The skyline
// is kept by blocks, for all of the island's contacts, with the bodies in their own order.

// Six rows. A factor's diagonal holds inverses.
alias Square = array<Rows, 6>;

// A row of blocks: the first body that it is joined to, and where that block is in the matrix.
struct Skyline { first: u32, start: u32 }

fn block_index(row: Skyline, column: u32) -> u32 {
    return row.start + column - row.first;
}

fn square_times(m: Square, v: Rows) -> Rows {
    return Rows(dot6(m[0], v), dot6(m[1], v), dot6(m[2], v), dot6(m[3], v), dot6(m[4], v), dot6(m[5], v));
}

fn transposed_times(m: Square, v: Rows) -> Rows {
    return m[0] * v[0].x + m[1] * v[0].y + m[2] * v[0].z + m[3] * v[1].x + m[4] * v[1].y + m[5] * v[1].z;
}

// `sum` + `sign`·a·bᵀ
fn add_product(sum: Square, sign: f32, a: Square, b: Square) -> Square {
    return Square(
        sum[0] + square_times(b, a[0]) * sign,
        sum[1] + square_times(b, a[1]) * sign,
        sum[2] + square_times(b, a[2]) * sign,
        sum[3] + square_times(b, a[3]) * sign,
        sum[4] + square_times(b, a[4]) * sign,
        sum[5] + square_times(b, a[5]) * sign,
    );
}

fn square_diagonal(m: Square) -> Rows {
    return Rows(m[0][0].x, m[1][0].y, m[2][0].z, m[3][1].x, m[4][1].y, m[5][1].z);
}

// L⁻¹·v. Rows of L that are still zero give zeros.
fn forward6(l: Square, v: Rows) -> Rows {
    let a = v[0].x * l[0][0].x;
    let b = (v[0].y - l[1][0].x * a) * l[1][0].y;
    let top = vec3f(a, b, (v[0].z - l[2][0].x * a - l[2][0].y * b) * l[2][0].z);
    let d = (v[1].x - dot(l[3][0], top)) * l[3][1].x;
    let e = (v[1].y - dot(l[4][0], top) - l[4][1].x * d) * l[4][1].y;
    let f = (v[1].z - dot(l[5][0], top) - l[5][1].x * d - l[5][1].y * e) * l[5][1].z;
    return Rows(top, vec3f(d, e, f));
}

// L⁻ᵀ·v
fn backward6(l: Square, v: Rows) -> Rows {
    let f = v[1].z * l[5][1].z;
    let e = (v[1].y - l[5][1].y * f) * l[4][1].y;
    let d = (v[1].x - l[5][1].x * f - l[4][1].x * e) * l[3][1].x;
    let top = v[0] - l[5][0] * f - l[4][0] * e - l[3][0] * d;
    let c = top.z * l[2][0].z;
    let b = (top.y - l[2][0].y * c) * l[1][0].y;
    return Rows((top.x - l[2][0].x * c - l[1][0].x * b) * l[0][0].x, b, c, d, e, f);
}

// The next row of a diagonal block's factor, whose own column is `unit`.
fn factor_row(l: Square, row: Rows, unit: Rows, least: f32) -> Rows {
    let own = forward6(l, row);
    return own + unit * inverseSqrt(least + max(dot6(row, unit) - dot6(own, own), 0.0));
}

// Adds the identity to the block, and what rounding may have taken from its first `diagonal`. No true
// pivot is less than those two.
fn factor_square(m: Square, diagonal: Rows) -> Square {
    let top = 1.0 + diagonal[0] * (PIVOT_ULPS * EPSILON);
    let bottom = 1.0 + diagonal[1] * (PIVOT_ULPS * EPSILON);
    var l = Square();
    l[0] = factor_row(l, m[0], Rows(UNIT[0], vec3f()), top.x);
    l[1] = factor_row(l, m[1], Rows(UNIT[1], vec3f()), top.y);
    l[2] = factor_row(l, m[2], Rows(UNIT[2], vec3f()), top.z);
    l[3] = factor_row(l, m[3], Rows(vec3f(), UNIT[0]), bottom.x);
    l[4] = factor_row(l, m[4], Rows(vec3f(), UNIT[1]), bottom.y);
    l[5] = factor_row(l, m[5], Rows(vec3f(), UNIT[2]), bottom.z);
    return l;
}

fn clear_matrix() {
    for (; newton.at < newton.problem.blocks && has_budget(); newton.at++) {
        store_square(newton.at, Square());
        spent += 1u;
    }
    if newton.at == newton.problem.blocks { enter_phase(ASSEMBLE); }
}

fn factor_matrix() {
    while newton.at < newton.problem.bodies && has_budget() {
        let row = load_skyline(newton.at);
        let column = row.first + newton.column;
        let other = load_skyline(column);
        var block = load_square(block_index(row, column));
        let diagonal = square_diagonal(block);
        for (var inner = max(row.first, other.first); inner < column; inner++) {
            let own = load_square(block_index(row, inner));
            block = add_product(block, -1.0, own, load_square(block_index(other, inner)));
            spent += 1u;
        }
        if column == newton.at {
            block = factor_square(block, diagonal);
            newton.at += 1u;
            newton.column = 0u;
        } else {
            block = forward_rows(load_square(block_index(other, column)), block);
            newton.column += 1u;
        }
        store_square(block_index(row, column), block);
        spent += 2u;
    }
    if newton.at == newton.problem.bodies { enter_phase(FORWARD); }
}

// These two are the Rust `solve`, on the bodies' `direction`.
fn substitute_forward() {
    for (; newton.at < newton.problem.bodies && has_budget(); newton.at++) {
        let row = load_skyline(newton.at);
        var sum = gradient_at(newton.at) * -1.0;
        for (var column = row.first; column <= newton.at; column++) {
            let block = load_square(block_index(row, column));
            if column < newton.at {
                sum -= square_times(block, load_direction(column));
            } else {
                sum = forward6(block, sum);
            }
        }
        store_direction(newton.at, sum);
        newton.problem.decrement += dot6(sum, sum);
        spent += newton.at - row.first + 3u;
    }
    if newton.at == newton.problem.bodies { enter_phase(BACKWARD); }
}

fn substitute_backward() {
    for (; newton.at < newton.problem.bodies && has_budget(); newton.at++) {
        let place = newton.problem.bodies - 1u - newton.at;
        let row = load_skyline(place);
        var own = Rows();
        for (var back = 0u; back <= place - row.first; back++) {
            let block = load_square(block_index(row, place - back));
            var value = load_direction(place - back);
            if back == 0u {
                own = backward6(block, value);
                value = own;
            } else {
                value -= transposed_times(block, own);
            }
            store_direction(place - back, value);
        }
        take_direction(place, own);
        spent += place - row.first + 3u;
    }
    if newton.at == newton.problem.bodies { enter_phase(DECIDE); }
}
