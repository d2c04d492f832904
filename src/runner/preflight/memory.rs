//! Refuses a study whose tables would not fit in memory, before any time goes into them.
//!
//! Only what grows with the rows is counted. A batch of worlds has a size of its own.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::input::{Diagnostic, limits};
use crate::notebook::{Rows, Run, Study};
use crate::results::RowVerdict;
use crate::runner::cache::Key;
use crate::runner::engines::SelectedEngine;
use crate::runner::plan::{self, PlannedRow, reads};
use crate::runner::row_result::RowResult;
use crate::units::{count, quantity_to};

const CELL: usize = size_of::<f64>();
/// For each row being simulated: its plan, key and result, three lists of rows, and the allocator's
/// record of the result's values.
const SIMULATION: usize = size_of::<(PlannedRow, Key, Option<RowResult>, [usize; 3], [usize; 3])>();
/// For each row while it is judged or drawn: lists of rows, groups of them, and formulas' values.
const REPORT: usize = 12 * CELL;
/// For each triangle of a hull or a mesh: its corners, and its share of the tree that finds it.
const TRIANGLE: usize = 16 * CELL;
/// Threads, drivers and batches take about this much besides. A study that needs less is not checked.
const BESIDES: usize = 128 << 20;

pub(in crate::runner) fn check(
    study: &Study,
    engines: &[SelectedEngine],
    shards: usize,
) -> Result<(), Diagnostic> {
    let (mut kept, mut working, mut largest) = (0, 0, None::<(usize, &Run)>);
    for (index, run) in study.runs.iter().enumerate() {
        let all = plan::sweeps(run, engines)?;
        let rows = all.iter().map(|(_, sweep)| sweep.len()).sum::<usize>().div_ceil(shards);
        let varying = run.grid.parameters.iter().filter(|own| own.varies.at_all()).count();
        // Engines differ in their names, and in the settings that they have.
        let of_engines = all.get(1).map_or(0, |_| 1 + differing(run, &all));
        // These signals get a column for their last values.
        let signals = reads::finals(&Vec::from_iter(&run.measures));
        let results = run.measures.len() + signals.len() + run.constants.len();
        let checks = study.checks.iter().filter(|check| check.run == index && shards == 1).count();
        kept += rows * (CELL * (varying + of_engines + results) + size_of::<RowVerdict>() * checks);
        working =
            working.max(rows * REPORT.max(SIMULATION + CELL * results) + own_shapes(run, rows));
        largest = largest.filter(|largest| largest.0 >= rows).or(Some((rows, run)));
    }
    let needed = kept + working + BESIDES;
    let Some((rows, run)) = largest.filter(|_| needed > 2 * BESIDES) else { return Ok(()) };
    let size = |bytes: usize| quantity_to(bytes as f64, "B", 2);
    let limit = match installed().filter(|&installed| installed < needed) {
        Some(installed) => format!("this machine or job has {}", size(installed)),
        // This finds a limit on the address space, and touches no page.
        None if Vec::<u8>::new().try_reserve_exact(needed).is_err() => {
            "this process may not have that much".into()
        }
        None => return Ok(()),
    };
    let (rows, needed) = (count(rows), size(needed));
    let message =
        format!("with {rows} rows here, the study needs about {needed} of memory, and {limit}");
    let hint = "run fewer rows, or one engine at a time with --engine, or allow it more memory";
    Err(run.span.error(message).hint(hint))
}

/// The bytes of the hulls and meshes that differ between rows: a batch on each thread, and those
/// that are kept for later rows. It goes by the first row, whose errors are told elsewhere.
fn own_shapes(run: &Run, rows: usize) -> usize {
    let first = run.grid.rows(true, "").and_then(|rows| run.scene.build(rows.first()));
    let own = first.map_or(0, |world| world.own_triangles);
    let at_once = rayon::current_num_threads() * own.max(limits::TRIANGLES);
    TRIANGLE * (rows * own).min(at_once + limits::WORLD_TRIANGLES)
}

/// How many parameters some engines have, and others do not.
fn differing(run: &Run, sweeps: &[(&SelectedEngine, Rows)]) -> usize {
    let differs =
        |&slot: &usize| sweeps.iter().any(|own| own.1.shows(slot) != sweeps[0].1.shows(slot));
    (0..run.grid.parameters.len()).filter(differs).count()
}

/// Memory and swap, or the limit of this process's control group, as in a container or a Slurm job.
fn installed() -> Option<usize> {
    let (mut system, own) = (System::new(), sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    let only = ProcessesToUpdate::Some(&[own]);
    system.refresh_processes_specifics(only, false, ProcessRefreshKind::nothing());
    let group = system.process(own)?.cgroup_limits().map(|limits| limits.total_memory);
    let machine = system.total_memory();
    let bytes = group.filter(|&group| group < machine).unwrap_or(machine + system.total_swap());
    usize::try_from(bytes).ok().filter(|&bytes| bytes > 0)
}
