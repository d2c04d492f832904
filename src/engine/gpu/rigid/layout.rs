//! The records in the solver's buffers. Their types are declared in the shaders, and the functions
//! that load and store them are generated from this table.
//!
//! A record takes whole slots of four words. In the buffers that hold worlds, a region's slowest index
//! is the item, so it can grow at its end. With one invocation for each world, the slot comes next and
//! then the world, so that neighbouring invocations read neighbouring memory. A workgroup has only one
//! world to read, so there the world comes before the slot.

use std::fmt::Write;
use std::sync::LazyLock;

use super::mapping::Mapping;
use super::shader::FILES;

pub type Slot = [u32; 4];

/// An array of items, each of which is the same few records.
pub struct Region {
    /// Also the name of its first slot in the dispatch's uniform.
    pub name: &'static str,
    buffer: &'static str,
    /// As `name: WgslType, …`. Each gets `load_name(index)` and `store_name(index, value)`. Records
    /// that are never needed at the same time are joined by `|`, and share their slots.
    records: &'static str,
}

macro_rules! regions {
    ($($(#[$doc:meta])* $constant:ident = $buffer:ident.$name:ident: $records:literal;)+) => {
        $($(#[$doc])* pub const $constant: Region =
            Region { name: stringify!($name), buffer: stringify!($buffer), records: $records };)+
        pub const REGIONS: &[Region] = &[$($constant),+];
    };
}

regions! {
    /// The buffer `structure` holds what all worlds share.
    BODY_MODELS = structure.body_models: "body_model: BodyModel, jointed: bool";
    COLLIDER_MODELS = structure.collider_models: "collider_model: ColliderModel";
    /// Laid out as `NEAR`, with a bit for each pair of colliders that may make a contact.
    ELIGIBLE = structure.eligible: "eligible: u32";
    LOAD_MODELS = structure.load_models: "load_model: LoadModel";
    SPRING_MODELS = structure.spring_models: "spring_model: SpringModel";
    PYRAMID = structure.pyramid: "pyramid: Pyramid";
    PYRAMID_NORMALS = structure.pyramid_normals: "pyramid_normal: vec2f";
    MECHANISM_MODELS = structure.mechanism_models: "mechanism_model: MechanismModel";
    MEMBER_MODELS = structure.member_models: "member_model: MemberModel";
    /// `joint_place` is where the scene's joint with this index lies in the list.
    JOINT_MODELS = structure.joint_models: "joint_model: JointModel, joint_place: u32";
    SUM_MODELS = structure.sum_models: "sum_model: SumModel";
    BLOCK_MODELS = structure.block_models: "block_model: BlockModel";
    /// The members' lists of joints, and the sums' lists of neighbours.
    LINKS = structure.links: "link: u32";
    /// One item for each world. The host reads `progress` alone, so that comes first.
    HEADER = state.header: "progress: Progress, parameters: Parameters, cursor: Cursor,
        gravity: vec3f, newton: Newton";
    /// One item for each world too.
    AUDITS = state.audits: "audit: Audit";
    BODIES = state.bodies: "inertia: Inertia, position: Compensated, orientation: Orientation,
        velocity: Velocity, belt: Belt, inverse_mass: InverseMass, external: External,
        heading: Heading, solver_body: SolverBody, motion: Twist, owed: Twist, inelastic: Twist,
        recorded_impulses: RecordedImpulses, node: Node,
        earliest_level: u32 | membership: Membership";
    /// There is room for as many as there are free bodies.
    ISLANDS = state.islands: "island: Island, island_scales: IslandScales, peaks: vec4u,
        arrival: Arrival | excess: vec3f";
    COLLIDERS = state.colliders: "shape: Shape, pose: Pose, bounds: Bounds";
    /// One for each collider, or none if no body has parts.
    MOUNTS = state.mounts: "mount: Mount";
    /// The words of the broad phase's matrix.
    NEAR = state.near: "near: u32";
    MATERIALS = state.materials: "material: Material";
    LOADS = state.loads: "load: Load";
    SPRINGS = state.springs: "spring: Spring";
    EVENTS = state.events: "event: Event";
    /// For each channel, by how much it changed over the last substep.
    SLOPES = state.slopes: "slope: vec3f";
    /// The first item holds the world's `joint_job`, and `grasps` is that of the island with this number.
    MECHANISMS = state.mechanisms: "mechanism: Mechanism, joint_job: JointJob, grasps: bool";
    MEMBERS = state.members: "member_scales: MemberScales, member_impulse: Twist,
        member_response: Twist, repayment: Twist, member_stiffness: vec3f";
    JOINTS = state.joints: "joint_mounts: JointMounts, coefficients: Coefficients, joint_length: f32,
        joint_frame: JointFrame, actuation: Actuation, axis: Axis, ball: Ball, kept_modes: Modes,
        inelastic_modes: Modes, joint_position: f32, joint_mobility: f32, sticks: bool,
        joint_anchor: JointAnchor, joint_impulses: JointImpulses";
    /// Six rows of a mechanism. `redundant` has a bit for each, and `weights` are those of a sum.
    BLOCKS = state.blocks: "row_scale: Rows, row_last: Rows, row_start: Rows, row_rate: Rows,
        row_gap: Rows, row_impulse: Rows, row_kept: Rows, row_inelastic: Rows, row_diagonal: Rows,
        row_mobility: Rows, row_residual: Rows, compliance: Compliance, redundant: u32, steps: Rows,
        products: Rows, weights: mat2x3f, found_mobility: f32, scaled: Square, first_terms: Terms,
        second_terms: Terms, row_along: Rows, row_stiffness: Rows, row_normal: vec3f,
        swept_impulse: Rows";
    /// The blocks of the mechanisms' matrices. Only those on the diagonal use `inverses`.
    SKYLINES = state.skylines: "entries: Square | branch_bias: BranchBias,
        factors: Square | branch: Branch, inverses: Inverses";
    /// Every list that is at most as long as that of the contacts. It grows when a world needs room.
    CONTACTS = contact_list.contacts: "contact: Contact, cached: CachedContact, island_number: u32,
        level: Level, by_level: u32, held: Held, outcome: Outcome, pending: bool, before: Before | bounce: Work,
        shelters: Shelters | assignment: Assignment | elimination: Elimination | patch: Patch";
    /// The buffer `matrix` is empty until Newton's method is needed. First come each body's place, and
    /// the island's bodies by place. `stride` is S·`direction`, and `added` the impulse beyond the sweeps'.
    UNKNOWNS = matrix.unknowns: "place: u32, member: u32, skyline: Skyline, mass_root: MassRoot,
        unknown: Unknown, direction: Rows, stride: Twist, added: Twist";
    /// The blocks of its matrix, which grow in number too.
    MATRIX = matrix.squares: "square: Square";
}

/// For the large records, `store_record_name(index, value)` writes only the slots of these fields.
/// Other fields may share those slots, so `value` must be up to date in them.
const PARTIAL_STORES: &[(&str, &str, &[&str])] = &[
    ("contact", "impulse", &["constraint.impulse", "law.bearing", "law.stuck", "law.resistance"]),
    ("contact", "points", &["law.points"]),
    ("contact", "heading", &["law.kinetic", "law.heading"]),
    ("contact", "bounced", &["bounced"]),
    ("contact", "targets", &["constraint.targets", "constraint.correction"]),
    ("contact", "anchor", &["constraint.correction", "anchor"]),
    ("contact", "resists", &["law.resists"]),
    ("axis", "mode", &["mode"]),
    ("axis", "loaded", &["loaded"]),
    ("ball", "mode", &["mode"]),
    ("ball", "loaded", &["loaded"]),
    ("patch", "now", &["now", "states"]),
    ("patch", "along", &["along"]),
    ("patch", "slip", &["slip"]),
    ("cached", "anchor", &["on_face", "anchor"]),
    ("elimination", "impulse", &["impulse"]),
    ("elimination", "feasible", &["feasible"]),
    ("node", "counts", &["degree", "share"]),
    ("node", "carried", &["degree", "share", "subtree.carried"]),
];

/// One number of a WGSL value.
pub struct Word {
    /// The expression that names it.
    pub path: String,
    pub scalar: &'static str,
}

/// The names and types in `name: Type, …`.
fn fields(list: &str) -> impl Iterator<Item = (&str, &str)> {
    let code = list.lines().flat_map(|line| line.split("//").take(1));
    let pairs = code.flat_map(|line| line.split(',')).filter_map(|field| field.split_once(':'));
    pairs.map(|(name, kind)| (name.trim(), kind.trim()))
}

/// The words of the value `path`, whose type is built in or is declared in `source`.
pub fn words(source: &str, path: &str, kind: &str) -> Vec<Word> {
    let each = |count: u8, kind: &str| -> Vec<Word> {
        (0..count - b'0').flat_map(|at| words(source, &format!("{path}[{at}]"), kind)).collect()
    };
    if let Some(scalar) = ["f32", "u32", "i32", "bool"].into_iter().find(|&own| own == kind) {
        return vec![Word { path: path.into(), scalar }];
    }
    let declared = match kind.as_bytes() {
        [b'v', b'e', b'c', count, b'f'] => return each(*count, "f32"),
        [b'v', b'e', b'c', count, b'u'] => return each(*count, "u32"),
        [b'm', b'a', b't', count, b'x', b'3', b'f'] => return each(*count, "vec3f"),
        b"Twist" | b"Rows" => return each(b'2', "vec3f"),
        b"Fours" => return each(b'4', "vec4f"),
        b"Square" => return each(b'6', "Rows"),
        b"Compensated" => "high: vec3f, low: vec3f",
        _ => (source.split_once(&format!("struct {kind} {{")))
            .and_then(|(_, rest)| rest.split('}').next())
            .expect("the shader declares the struct"),
    };
    fields(declared)
        .flat_map(|(name, kind)| words(source, &format!("{path}.{name}"), kind))
        .collect()
}

/// A record, and where it lies in its item.
pub struct Record {
    name: &'static str,
    kind: &'static str,
    pub first_slot: usize,
    pub words: Vec<Word>,
}

/// A region's records, placed.
pub struct Item {
    records: Vec<Record>,
    pub slots: usize,
}

impl Region {
    /// In [`REGIONS`].
    pub fn index(&self) -> usize {
        REGIONS.iter().take_while(|other| other.name != self.name).count()
    }

    pub fn item(&self) -> &'static Item {
        static ITEMS: LazyLock<Vec<Item>> =
            LazyLock::new(|| REGIONS.iter().map(Item::of).collect());
        &ITEMS[self.index()]
    }

    /// How many of a world's slots lie side by side.
    pub fn run(&self, mapping: Mapping) -> usize {
        if mapping == Mapping::Workgroup && !self.is_single() { self.item().slots } else { 1 }
    }

    /// For one world with room for this many items.
    pub fn slots(&self, items: usize) -> usize {
        items * self.item().slots
    }

    /// Where the slot `at` of one world's items lies, from the start of the region.
    pub fn offset(&self, mapping: Mapping, [world, worlds]: [usize; 2], at: usize) -> usize {
        let run = self.run(mapping);
        (at / run * worlds + world) * run + at % run
    }

    /// Those that share its buffer, itself included, in the order in which they lie there.
    pub fn neighbours(&self) -> impl Iterator<Item = &'static Self> {
        REGIONS.iter().filter(|other| other.buffer == self.buffer)
    }

    /// The host reads the first slot of all worlds' items at once, whatever the mapping.
    fn is_single(&self) -> bool {
        [HEADER.name, AUDITS.name].contains(&self.name)
    }

    /// A slot of the item `index`, in WGSL. [`Self::offset`] is the host's side of this.
    fn element(&self, slot: usize) -> String {
        let (Self { name, buffer, .. }, slots) = (self, self.item().slots);
        if *buffer == BODY_MODELS.buffer {
            return format!("{buffer}[job.{name} + index * {slots}u + {slot}u]");
        }
        let within = if self.is_single() {
            format!("{slot}u * job.worlds + world")
        } else {
            format!("within_item({slot}u, {slots}u)")
        };
        format!("{buffer}[(job.{name} + index * {slots}u) * job.worlds + {within}]")
    }
}

impl Item {
    /// This many items of zeros.
    pub fn blank(&self, count: usize) -> Vec<Slot> {
        vec![[0; 4]; count * self.slots]
    }

    fn of(region: &Region) -> Self {
        let mut item = Self { records: Vec::new(), slots: 0 };
        for alternatives in region.records.split(',') {
            let first_slot = item.slots;
            for (name, kind) in alternatives.split('|').flat_map(fields) {
                let words = words(FILES, "value", kind);
                item.slots = item.slots.max(first_slot + words.len().div_ceil(4));
                item.records.push(Record { name, kind, first_slot, words });
            }
        }
        item
    }

    pub fn record(&self, name: &str) -> &Record {
        self.records.iter().find(|record| record.name == name).expect("a record of this region")
    }

    /// Appends an item to `out`. The given records take these numbers, in the order of their
    /// fields; the others are zero.
    pub fn push(&self, out: &mut Vec<Slot>, records: &[(&str, &[&[f64]])]) {
        let start = out.len();
        out.resize(start + self.slots, [0; 4]);
        for (name, numbers) in records {
            let Record { first_slot, words, .. } = self.record(name);
            debug_assert_eq!(numbers.concat().len(), words.len(), "{name}");
            let places = out[start + first_slot..].as_flattened_mut().iter_mut();
            for ((place, &number), word) in places.zip(numbers.iter().copied().flatten()).zip(words)
            {
                *place =
                    if word.scalar == "f32" { (number as f32).to_bits() } else { number as u32 };
            }
        }
    }
}

/// The functions that load and store each record.
pub fn wgsl() -> String {
    let mut text = String::new();
    for region in REGIONS {
        for record in &region.item().records {
            write_load(&mut text, region, record);
            if region.buffer != BODY_MODELS.buffer {
                write_store(&mut text, region, record, record.name, &[""]);
            }
            for (owner, name, fields) in PARTIAL_STORES.iter().filter(|own| own.0 == record.name) {
                write_store(&mut text, region, record, &format!("{owner}_{name}"), fields);
            }
        }
    }
    text
}

fn write_load(text: &mut String, region: &Region, record: &Record) {
    let Record { name, kind, first_slot, words } = record;
    _ = writeln!(text, "fn load_{name}(index: u32) -> {kind} {{\n    var value: {kind};");
    for (slot, words) in words.chunks(4).enumerate() {
        // The software adapter's compile time grows with every word that is loaded.
        let part = if words.len() == 1 { ".x" } else { "" };
        _ = writeln!(
            text,
            "    let slot{slot} = vec4u({}{part});",
            region.element(first_slot + slot)
        );
        for (at, Word { path, scalar }) in words.iter().enumerate() {
            let convert = if *scalar == "f32" { "bitcast<f32>" } else { scalar };
            _ = writeln!(text, "    {path} = {convert}(slot{slot}[{at}]);");
        }
    }
    text.push_str("    return value;\n}\n");
}

/// Writes the slots that hold a word whose path starts with one of these `fields`.
fn write_store(text: &mut String, region: &Region, record: &Record, name: &str, fields: &[&str]) {
    let is_wanted = |word: &Word| {
        fields.iter().any(|field| word.path.trim_start_matches("value.").starts_with(field))
    };
    _ = writeln!(text, "fn store_{name}(index: u32, value: {}) {{", record.kind);
    for (slot, words) in record.words.chunks(4).enumerate() {
        if words.iter().any(is_wanted) {
            let packed = [0, 1, 2, 3].map(|at| match words.get(at) {
                Some(Word { path, scalar: "f32" }) => format!("bitcast<u32>({path})"),
                Some(Word { path, .. }) => format!("u32({path})"),
                None => "0u".into(),
            });
            let element = region.element(record.first_slot + slot);
            _ = writeln!(text, "    {element} = vec4u({});", packed.join(", "));
        }
    }
    text.push_str("}\n");
}
