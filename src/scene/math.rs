//! Vectors and quaternions in f64. Transcendentals come from `libm`, whose bits are the same on
//! every machine.

/// A vector: x, y, z.
pub type Vec3 = [f64; 3];
/// A unit quaternion: w, x, y, z.
pub type Quat = [f64; 4];

pub const IDENTITY: Quat = [1.0, 0.0, 0.0, 0.0];
pub const UNIT_AXES: [Vec3; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

pub fn add(a: Vec3, b: Vec3) -> Vec3 {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

pub fn sub(a: Vec3, b: Vec3) -> Vec3 {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

pub fn scale(a: Vec3, s: f64) -> Vec3 {
    a.map(|x| x * s)
}

pub fn dot(a: Vec3, b: Vec3) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub fn cross(a: Vec3, b: Vec3) -> Vec3 {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

pub fn length(a: Vec3) -> f64 {
    dot(a, a).sqrt()
}

pub fn mean(points: &[Vec3]) -> Vec3 {
    points.iter().copied().fold([0.0; 3], add).map(|sum| sum / points.len() as f64)
}

/// The rotation `b`, then `a`.
pub fn compose(a: Quat, b: Quat) -> Quat {
    let (u, v) = ([a[1], a[2], a[3]], [b[1], b[2], b[3]]);
    let [x, y, z] = add(add(scale(v, a[0]), scale(u, b[0])), cross(u, v));
    [a[0] * b[0] - dot(u, v), x, y, z]
}

pub fn inverse(q: Quat) -> Quat {
    [q[0], -q[1], -q[2], -q[3]]
}

pub fn normalized(q: Quat) -> Quat {
    let norm = q.iter().map(|x| x * x).sum::<f64>().sqrt();
    q.map(|x| x / norm)
}

pub fn rotate(q: Quat, v: Vec3) -> Vec3 {
    let u = [q[1], q[2], q[3]];
    let t = scale(cross(u, v), 2.0);
    add(add(v, scale(t, q[0])), cross(u, t))
}

/// The quaternion of a rotation vector (axis times angle).
pub fn from_rotation_vector(r: Vec3) -> Quat {
    let angle = length(r);
    if angle == 0.0 {
        return IDENTITY;
    }
    let [x, y, z] = scale(r, libm::sin(angle / 2.0) / angle);
    [libm::cos(angle / 2.0), x, y, z]
}

/// The angle between two orientations, 0 to π. The arc tangent keeps small ones exact.
pub fn angle(from: Quat, to: Quat) -> f64 {
    let [w, x, y, z] = compose(to, inverse(from));
    2.0 * libm::atan2(length([x, y, z]), w.abs())
}

/// Its direction, if it has one.
pub fn unit(vector: Vec3) -> Option<Vec3> {
    let length = length(vector);
    // Below this, its square has lost digits to underflow.
    (length > 1e-100).then(|| vector.map(|part| part / length))
}
