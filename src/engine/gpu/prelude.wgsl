// Appended to every shader: arithmetic that must survive fast math, such as sums to twice the
// precision of f32. The twin of cpu/vector.rs.

// Shader compilers treat floats as real numbers, and so simplify a rounding error to zero. They
// cannot know that this is 1.0. A product with it is not enough: they factor it out of two sums in a row.
@group(0) @binding(OPAQUE_ONE_BINDING) var<uniform> opaque_one: vec4f;

fn opaque(value: vec3f) -> vec3f {
    let no_bits = bitcast<u32>(opaque_one.x) ^ 0x3f800000u;
    return bitcast<vec3f>(bitcast<vec3u>(value) | vec3u(no_bits));
}

// The unevaluated sum high + low.
struct Compensated {
    high: vec3f,
    low: vec3f,
}

// Knuth's two-sum, so that steps far below one ulp of `high` still count.
fn accumulate(total: Compensated, increment: vec3f) -> Compensated {
    let step = opaque(increment + total.low);
    let sum = opaque(total.high + step);
    let taken = opaque(sum - total.high);
    let low = opaque(total.high - opaque(sum - taken)) + opaque(step - taken);
    return Compensated(sum, low);
}

// a − b, as precise as its own size allows.
fn minus(a: Compensated, b: Compensated) -> vec3f {
    return opaque(a.high - b.high) + opaque(a.low - b.low);
}

// By its bits, as a compiler may assume that no number is NaN.
fn is_finite(v: vec3f) -> bool {
    return all((bitcast<vec3u>(v) & vec3u(0x7f800000u)) != vec3u(0x7f800000u));
}
