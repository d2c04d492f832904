//! The rigid solver's tolerances. The shaders get the same names and values.
//!
//! Those in `_ULPS` multiply the precision's machine epsilon.

macro_rules! constants {
    ($($(#[$doc:meta])+ $name:ident: $type:ty = $value:expr;)+) => {
        $($(#[$doc])+ pub const $name: $type = $value;)+

        /// The same constants, as WGSL.
        pub fn wgsl() -> String {
            [$(format!(
                "const {}: {} = {:?};\n",
                stringify!($name),
                stringify!($type).replace("f64", "f32"),
                $name
            )),+]
            .concat()
        }
    };
}

constants! {
    /// A body looks for contacts this many steps of its own motion ahead: above 1, for a falling
    /// box that another speeds up within the step.
    REACH_STEPS: f64 = 1.5;
    /// And this share of its radius further, so that a resting stack keeps its contacts.
    REACH_SHARE: f64 = 0.01;
    /// Gaps within this rounding error of the geometry count as zero. Otherwise a box at rest on a
    /// slope would chase the noise of f32.
    GAP_ULPS: f64 = 4.0;
    /// Faces that overlap by less than this share of the smaller body's thinnest half-extent make
    /// no contact. A box that slides over the seam of two flush floors would trip on the second's
    /// side.
    SKIN_SHARE: f64 = 1e-3;
    /// A face is preferred to an edge, and the first body's face to the second's, by this share of
    /// the skin, so that a flat contact does not flicker between them.
    PREFERENCE: f64 = 0.1;
    /// The cosine above which crossing edges count as a face contact, which gives a nearly flat
    /// landing all of its points.
    FACE_COSINE: f64 = 0.998;
    /// A slope that picks the same first corner of a flat overlap in every step.
    CORNER_BIAS: f64 = 1e-4;
    /// A polygon with less area than this share of its diagonal squared is a line.
    SLIVER_SHARE: f64 = 1e-4;
    /// A line that meets a surface or another line at less than this slope lies along it. Its nearest
    /// point would race from end to end within a step, so it bears on a length instead.
    FLAT_SLOPE: f64 = 0.05;
    /// Halvings in the search for a curve's nearest point. The error of its gap goes as the square of
    /// what they leave.
    BISECTIONS: u32 = 20;
    /// A cylinder tilted by a smaller sine stands upright, and its rim points follow the load.
    UPRIGHT_SINE: f64 = 1e-5;
    /// A load within this share of a cap's radius is central. Any four points of the rim hold it, with
    /// room for it to move: they reach 0.71 of the radius in every direction. Likewise a load that is
    /// farther than this share of a side's length from each side of four corners.
    CENTRAL_SHARE: f64 = 0.25;
    /// An overlap of this share of the thinner body's thinnest half-extent may go unforeseen for a
    /// step. Below 1 the nearest way out is still the way in; less takes more looks ahead.
    DEEP_SHARE: f64 = 0.25;
    /// The most poses at which a pair is collided along its path. Newton's method needs a few, and
    /// up to half of them go to a body that turns by much more than its thickness.
    LOOKS: u32 = 16;
    /// The most times that a step is solved, when bodies that it strikes outrun their reach. Each
    /// time carries the blow across one more gap.
    ATTEMPTS: u32 = 6;
    /// The mean distance from the centre under uniform pressure, over the corners' distance, for a
    /// square, a line and a disk. They give a patch its resistance to twist.
    TWIST_SQUARE: f64 = 0.541_075;
    /// See [`TWIST_SQUARE`].
    TWIST_LINE: f64 = 0.5;
    /// See [`TWIST_SQUARE`].
    TWIST_DISK: f64 = 0.666_666_667;
    /// How far outside its polygon a centre of pressure may lie, as a share of its size. Two
    /// corners that differ by rounding would otherwise make an edge in any direction.
    SUPPORT_SLACK: f64 = 2e-6;
    /// The least pivot of a contact's block, for locked axes, whose rows are singular.
    PIVOT_ULPS: f64 = 16.0;
    /// Below this share of its first value a pivot marks a redundant row, as the second pad of a
    /// grasp has.
    REDUNDANT_ULPS: f64 = 100.0;
    /// Sweeps end when no velocity changes by more than this, relative to what the largest load
    /// would give its body in a step. A stack's rounding noise is about half of it.
    CONVERGED_ULPS: f64 = 8.0;
    /// The least such tolerance, which spares f64 sweeps that change nothing measurable.
    CONVERGED_FLOOR: f64 = 1e-11;
    /// The rounding error of a relative velocity, relative to the bodies' speeds.
    SPEED_ULPS: f64 = 2.0;
    /// Slip is real when it is this many times the last sweep's change. A pad of a grasp can sit at
    /// its limit, unconverged, while the other still holds.
    SLIP_FACTOR: f64 = 30.0;
    /// Point friction converges so slowly near its limit that its error is this many times the last
    /// sweep's change. A box at 99.5% of the limit would otherwise break away in its first step.
    POINT_SLOWNESS: f64 = 30.0;
    /// m/s. A new contact that is slower than this starts with the static coefficient.
    REST_SPEED: f64 = 1e-6;
    /// Positions are corrected once that takes a speed of this many times the solver's own error,
    /// so a stack at rest seldom pays for it.
    CORRECTION_FACTOR: f64 = 2.0;
    /// They are also corrected once that would move a contact by this share of the smaller body's
    /// radius. Under a large load the error's estimate is so high that the first rule would never apply.
    CORRECTION_SHARE: f64 = 2.5e-7;
    /// The most sweeps of a correction: enough for one direct solve, for a heavy box on a light
    /// one.
    CORRECTION_SWEEPS: u32 = 3;
    /// While bodies tumble, Newton's method ends a correction that makes a contact this many times faster
    /// than the sweeps did. It would shoot a body out of a wedge, farther than its contacts' planes hold.
    CORRECTION_GAIN: f64 = 4.0;
    /// An anchor that friction cannot take back is released beyond this share of the smaller body's
    /// radius, as in a heap. Below it, a box that rests on two floors near its limit still returns.
    TORN_SHARE: f64 = 1e-4;
    /// Under a face that bore its load in the last step, gaps up to this many skins are errors of
    /// position, as in a wall of bricks, and are closed by the position correction. A rim may sink in as far
    /// between its points.
    STRAY_SKINS: f64 = 10.0;
    /// An impact slower than this many steps of free fall does not bounce: the body could not clear
    /// the surface for a whole step.
    BOUNCE_STEPS: f64 = 2.0;
    /// A blow leaves a light body at up to twice the speed of a heavy one, or three times if they meet
    /// head on. Beyond that it has gathered its speed over many bounces.
    RUNAWAY_FACTOR: f64 = 3.0;
    /// The rounding error of a bounce's work, relative to its impulses times its bodies' speeds.
    WORK_ULPS: f64 = 64.0;
    /// Newton steps on the friction disk; a box that lands on a corner takes four.
    DISK_STEPS: u32 = 6;
    /// They end this near to the disk's rim. The impulse is then scaled onto it, and the next sweep
    /// improves its direction.
    DISK_TOLERANCE: f64 = 1e-2;
    /// Projected gradient steps on a friction pyramid in each sweep.
    PYRAMID_STEPS: u32 = 8;
    /// Passes that eliminate leaves from the contact graph. A stack listed in order takes one.
    TREE_ROUNDS: u32 = 8;
    /// A corner that closes more slowly than this share of its bodies' speeds is not striking, and one
    /// that could close only that much faster has arrived.
    IMPACT_SHARE: f64 = 1e-3;
    /// A point of contact that has moved by more than this share of the smaller body's radius in a
    /// step has jumped to another corner.
    PIVOT_TRAVEL: f64 = 0.5;
    /// Newton's method takes over when sweeps leave an error that would move a contact by this share of
    /// the thinnest body within the step.
    THICKNESS_SHARE: f64 = 2e-2;
    /// But not for an error within this factor of rounding, which sweeps leave even at a solution.
    NOISE_FACTOR: f64 = 8.0;
    /// This share of the bodies' speeds is as good as rest, and of their thickness as good as no overlap.
    /// Where rounding exceeds it, that sweeps have converged proves nothing.
    REST_SHARE: f64 = 1e-4;
    /// Newton's first penalty, over the mass that a contact carries. It grows by its root when a round has
    /// not cut the error tenfold. A higher one takes fewer rounds of more iterations.
    PENALTY: f64 = 1e2;
    /// The most iterations of Newton's method for an island, in all of its rounds.
    NEWTON_STEPS: u32 = 100;
    /// An island whose matrix would take more products of 6×6 blocks to factor is left to the sweeps.
    /// That is about half a second.
    NEWTON_BLOCKS: f64 = 4e6;
    /// A large island has to have a large error to be worth it. This many contacts are worth one of
    /// [`THICKNESS_SHARE`], and a tenth as many a hundredth of that, as the cost is about their square.
    NEWTON_CONTACTS: f64 = 2e4;
    /// While an island of more contacts tumbles, an error that is larger in proportion counts as small, up to one
    /// of [`DEEP_SHARE`]. Some contact of a heap is struck in every step, and Newton's method would take a hundred
    /// times as long as all the rest. These three bind the CPU alone, as the GPU's islands are small.
    TUMBLING_CONTACTS: f64 = 100.0;
    /// For such an error a factor may take this many products for each contact, as that of a tower does, which
    /// sweeps alone would keep swaying.
    CHEAP_BLOCKS: f64 = 20.0;
    /// Or this many in all, if the error exceeds the island's motion.
    TUMBLING_BLOCKS: f64 = 4e5;
    /// An overlap or a calm has lasted once it has stayed for this long, s: many times what a push out takes.
    LASTING_TIME: f64 = 0.25;
    /// Rounds in which all of a mechanism's laws may change their pieces at once. As many again are allowed
    /// for each joint, one law at a time.
    BLOCK_ROUNDS: u32 = 4;
    /// The most passes that close a joint's gap. Each squares it, so a step that turns by a radian takes three.
    GAP_PASSES: u32 = 8;
    /// A joint's gap within this rounding error of its arms is left.
    JOINT_GAP_ULPS: f64 = 2.0;
    /// A row on a loop is redundant if the squared sine s² of its angle with the others is below this. A gap
    /// of one ulp would turn the linkage's path by 1/s² ulps. In f32 it coasts within about 0.01 rad of such a pose.
    SINGULAR_ULPS: f64 = 1000.0;
    /// No row with a larger s² is redundant, however far a step turns.
    SINGULAR_SHARE: f64 = 1e-2;
    /// A jointed body's moments of inertia, as a share of m·r² about its joints, are at least this many times
    /// the least sound pivot. Each solve then gains two digits.
    GYRATION_FACTOR: f64 = 5.0;
    /// Of an articulated inertia's trace, which is added to its diagonal so that rounding leaves it positive.
    INERTIA_ULPS: f64 = 1.0;
    /// The share of the inertia that a load has added which is left a step later. It outlasts a fast swing.
    STIFFNESS_DECAY: f64 = 0.9;
    /// A longer turn, rad, is taken in parts. The midpoint rule slows the other axes by its sinc.
    ROTATION_ANGLE: f64 = 0.4;
    /// The most such parts in a step.
    ROTATION_PARTS: u32 = 64;
    /// Fixed-point steps of the implicit midpoint rule; a box at 10 rad/s takes three in f32.
    ROTATION_STEPS: u32 = 16;
    /// Smaller velocity errors (m/s) are dropped: left to decay, they would reach subnormal
    /// numbers, which many CPUs compute a hundred times more slowly.
    NEGLIGIBLE: f64 = 1e-18;
    /// Stands in for zero under a fraction bar.
    TINY: f64 = 1e-30;
    /// Stands in for infinity.
    HUGE: f64 = 1e18;
}
