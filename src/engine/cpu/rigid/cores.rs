//! Shares the work of one register's worlds among cores, where a batch has fewer registers than cores.

/// Fewer registers of contacts than this are not worth waking another core for their many sweeps, or for one pass.
pub const FEWEST_REGISTERS: usize = 16;
const FEWEST_FOR_PASS: usize = 256;

/// How many of `count` registers make one part. Each core gets several parts, as their costs differ.
pub fn part_size(count: usize, cores: usize) -> usize {
    if cores == 1 || count < FEWEST_FOR_PASS {
        count.max(1)
    } else {
        count.div_ceil(4 * cores).max(FEWEST_REGISTERS)
    }
}

/// Does the `work` for each part. A single part stays on this thread.
pub fn in_parallel<T: Send>(parts: impl Iterator<Item = T>, work: &(dyn Fn(T) + Sync)) {
    let mut parts = parts.peekable();
    let Some(first) = parts.next() else { return };
    if parts.peek().is_none() {
        return work(first);
    }
    rayon::in_place_scope(|scope| {
        parts.for_each(|part| scope.spawn(move |_| work(part)));
        work(first);
    });
}
