// What the law of a contact is given, and what it knows of the solution so far.

struct Material {
    static_friction: f32,
    kinetic_friction: f32,
    restitution: f32,
    rolling_friction: f32,
    spin_friction: f32,
}

// What a sweep changes comes first, so that it is stored with the constraint's impulse.
struct ContactLaw {
    bearing: Bearing,
    stuck: bool,
    resistance: vec3f,
    points: mat4x3f,
    kinetic: bool,
    heading: vec3f,
    support: Support,
    material: Material,
    resists: bool,
    softness: f32,
    damping: f32,
    // A bit for each corner.
    anchors: u32,
}

fn coefficient(law: ContactLaw, opposed: bool) -> f32 {
    let material = law.material;
    return select(material.static_friction, material.kinetic_friction, law.kinetic && opposed);
}
