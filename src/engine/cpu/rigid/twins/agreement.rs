//! Decides whether the GPU's numbers are the Rust twin's, but for rounding.

use super::real::with_noise;
use super::words::UNUSED;
use crate::engine::gpu::harness;
use crate::engine::rigid::Model;

/// The runs with random rounding, as counts and ulps, go on until they explain the GPU's numbers.
/// Errors of a small part of an ulp alter few results, so that a converged solve can still change
/// exactly nothing. The largest are what WGSL allows a root or a quotient. In a chaotic step the GPU's
/// number is one more draw, and lies beyond n others with a chance of 2/n, so those runs are many.
const RUNS: [(u64, f64); 3] = [(32, 1.0), (256, 0.05), (2048, 4.0)];

/// A few runs understate the spread, so a number may lie this many of its widths outside it.
const WIDTHS: f32 = 2.0;

/// The twins sum their terms in different orders, and a term may be zero by construction in only
/// one. So each number also has this many ulps of the largest in its vector or matrix.
const LEAST_ULPS: f32 = 8.0;

/// A change by this share of a vector's size is a jump, which no widening of the spread may explain.
/// Vectors count as at least `LEAST_SIZE` long, in SI units, as many hold nothing but rounding errors.
const JUMP: f32 = 1e-3;
const LEAST_SIZE: f32 = 1e-2;

/// Checks the numbers that the GPU `found`, which have these `names`. Says whether the case is on a
/// threshold: the GPU's result differs by a jump, and so does the twin's when it rounds otherwise.
pub fn agree(names: &[String], found: &[f32], twin: impl Fn() -> Vec<f32>) -> Result<bool, String> {
    let expected = twin();
    assert_eq!(expected.len(), found.len(), "the twins give equally many numbers");
    let sizes = sizes(names, &expected);
    let jump = |at: usize| JUMP * sizes[at].max(LEAST_SIZE);
    let mut spread: Vec<_> = expected.iter().map(|&value| [value; 2]).collect();
    let mut runs = RUNS.iter().flat_map(|&(count, ulps)| (0..count).map(move |seed| (seed, ulps)));
    loop {
        let is_explained = |&at: &usize| {
            let [low, high] = spread[at];
            let slack =
                (WIDTHS * (high - low)).min(jump(at)) + LEAST_ULPS * f32::EPSILON * sizes[at];
            high == UNUSED || (low - slack..=high + slack).contains(&found[at])
        };
        let Some(at) = (0..found.len()).find(|at| !is_explained(at)) else {
            let jumps = |at: usize| (found[at] - expected[at]).abs() > jump(at);
            return Ok((0..found.len()).any(|at| expected[at] != UNUSED && jumps(at)));
        };
        let Some((seed, ulps)) = runs.next() else {
            let (name, found, expected, spread) = (&names[at], found[at], expected[at], spread[at]);
            return Err(format!(
                "{name} is {found:?}, but {expected:?} in Rust, within {spread:?}"
            ));
        };
        for ([low, high], value) in spread.iter_mut().zip(with_noise(seed, ulps, &twin)) {
            (*low, *high) = (low.min(value), high.max(value));
        }
    }
}

/// For each number, the largest in its vector or matrix. Stand-ins for infinity count only for
/// themselves.
fn sizes(names: &[String], values: &[f32]) -> Vec<f32> {
    let mut sizes = Vec::new();
    for field in names.chunk_by(|one, two| one.split('[').next() == two.split('[').next()) {
        let own = || values[sizes.len()..][..field.len()].iter().map(|value| value.abs());
        let largest = own().filter(|&size| size < 1e8).fold(0.0, f32::max);
        sizes.extend(own().map(|size| size.max(largest)).collect::<Vec<_>>());
    }
    sizes
}

/// Fails if more than this share of the cases is on a threshold.
pub fn assert_rare(on_thresholds: &[bool], most: f64) {
    let (count, all) = (on_thresholds.iter().filter(|&&own| own).count(), on_thresholds.len());
    assert!(count as f64 <= most * all as f64, "{count} of {all} cases are on a threshold");
}

/// Fails unless each of the `branches` is part of several cases' descriptions.
pub fn assert_reached(descriptions: &[String], branches: &[&str]) {
    let is_rare =
        |branch: &&&str| descriptions.iter().filter(|own| own.contains(*branch)).count() < 3;
    let rare: Vec<_> = branches.iter().filter(is_rare).collect();
    assert!(rare.is_empty(), "too few cases reach {rare:?}");
}

/// The test of one kernel.
pub struct Kernel<'a, C> {
    /// Declares `fn twin(given: Given) -> Found`, and those two structs.
    pub wgsl: &'a str,
    /// A case as a `Given`.
    pub given: fn(&C) -> Vec<f32>,
    /// The Rust twin: its `Found`, and a description of the branches that it took.
    pub twin: fn(&C) -> (Vec<f32>, String),
    pub branches: &'a [&'a str],
}

impl<C> Kernel<'_, C> {
    /// The shader has the friction model of `model`.
    pub fn check(&self, model: &Model, cases: &[C]) {
        let blank = |number| if number == UNUSED { 0.0 } else { number };
        let given = |case| (self.given)(case).into_iter().map(blank).collect();
        let (names, found) =
            harness::call(model, self.wgsl, &Vec::from_iter(cases.iter().map(given)));
        let descriptions: Vec<_> = cases.iter().map(|case| (self.twin)(case).1).collect();
        let on_threshold = |at: usize| {
            agree(&names, &found[at], || (self.twin)(&cases[at]).0)
                .unwrap_or_else(|why| panic!("case {at} ({}): {why}", descriptions[at]))
        };
        assert_rare(&Vec::from_iter((0..cases.len()).map(on_threshold)), 0.02);
        assert_reached(&descriptions, self.branches);
    }
}

#[test]
fn a_difference_is_allowed_only_as_far_as_rounding_explains_it() {
    use super::real::Real;
    let judge = |found: f32, twin: fn(Real) -> Real| {
        agree(&["x".into()], &[found], || vec![twin(Real(1.0) / 3.0).0]).ok()
    };
    assert_eq!(judge(0.333_333_4, |third| third), Some(false));
    assert_eq!(judge(0.333_34, |third| third), None);
    assert_eq!(judge(f32::NAN, |third| third), None);
    // The same error is explained where digits cancel.
    assert_eq!(judge(0.333_34, |third| third + 100.0 - 100.0), Some(false));
    let step = |third: Real| Real(f32::from(third.0 < 1.0 / 3.0));
    assert_eq!([0.0, 1.0, 1.1].map(|found| judge(found, step)), [Some(false), Some(true), None]);
}
