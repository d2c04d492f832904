//! The most that a study may ask for. Each is checked before anything of that size is allocated.

/// Rows of one engine in one run.
pub const ROWS: usize = 10_000_000;
/// The same, if each gets a file with its native model.
pub const MODELS: usize = 10_000;
/// Steps in one case.
pub const STEPS: usize = 100_000_000;
/// Bodies in one world.
pub const BODIES: usize = 1024;
/// Joints in one world.
pub const JOINTS: usize = 2048;
/// The `[contact]` tables of one scene.
pub const CONTACTS: usize = 4096;
/// Parts of all bodies in one world.
pub const PARTS: usize = 4096;
/// Triangles of one mesh, terrain, or OBJ or STL file.
pub const TRIANGLES: usize = crate::scene::Mesh::MOST_TRIANGLES;
/// Triangles of all distinct hulls and meshes in one world.
pub const WORLD_TRIANGLES: usize = 4_000_000;
/// Corners of one face in an OBJ file of a hull or a mesh.
pub const FACE_CORNERS: usize = 10_000;
/// Particles in one world.
pub const PARTICLES: usize = 100_000;
/// Springs between particles in one world.
pub const SPRINGS: usize = 5_000_000;
/// Scenes of one seed in `study stress`.
pub const RANDOM_SCENES: u64 = 1_000_000;
/// Cells in one study.
pub const CELLS: usize = 1000;
/// Values in all cells of one study: parsing takes some 400 bytes for each.
pub const VALUES: usize = 1_000_000;
/// Parameters, or measures, of one run, or columns of measured data.
pub const COLUMNS: usize = 4096;
/// States of an `ode` cell, and the steps that solving it may take in one row.
pub const ODE_STATES: usize = 64;
pub const ODE_STEPS: usize = 500_000;
/// Parameters that one run fits, under `params` and `each` together.
pub const FITTED: usize = 16;
/// Rows that are fitted together: cases times worlds.
pub const FIT_ROWS: usize = 20_000;
/// Numbers in a run's trace, on all engines together.
pub const TRACE_NUMBERS: usize = 100_000_000;
pub const FORMULA_NESTING: usize = 128;
/// Numbers, texts and names in one formula.
pub const FORMULA_TERMS: usize = 10_000;
pub const LATEX_NESTING: usize = 64;
/// Bytes of a study, of engines.toml, or of the file of `-P @FILE`.
pub const STUDY_BYTES: u64 = 16 << 20;
/// Bytes of a model's XML, with all that it includes.
pub const XML_BYTES: u64 = 32 << 20;
/// Its elements, the attributes of one, and how deep they nest.
pub const XML_ELEMENTS: usize = 100_000;
pub const XML_ATTRIBUTES: usize = 256;
pub const XML_NESTING: usize = 400;
/// The size of a number in it, far below where a product of a few overflows.
pub const XML_NUMBER: f64 = 1e50;
/// The defaults of one of its classes, and its explicit pairs of geoms.
pub const CLASS_DEFAULTS: usize = 256;
pub const GEOM_PAIRS: usize = 4096;
/// Files that one model reads, and the bytes of all but its XML.
pub const MODEL_FILES: usize = 4096;
pub const ASSET_BYTES: u64 = 1 << 30;
/// Bytes of a CSV, OBJ or STL file.
pub const DATA_BYTES: u64 = 256 << 20;
/// Cells of a CSV file of cases, or of all files of a `data` cell: 8 bytes each, they stay under
/// half a gigabyte.
pub const DATA_CELLS: usize = 60_000_000;
/// Bytes of all files of a `data` cell.
pub const RECORDING_BYTES: u64 = 512 << 20;
/// Bytes of one Parquet file, once it is unpacked.
pub const UNPACKED_BYTES: u64 = 2 << 30;
/// Files of a `data` cell.
pub const RECORDING_FILES: usize = 10_000;
/// Samples of a `data` cell, in all its trials.
pub const SAMPLES: usize = 10_000_000;
/// Trials of a `data` cell.
pub const TRIALS: usize = 100_000;
