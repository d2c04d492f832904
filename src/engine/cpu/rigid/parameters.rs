//! The step size and the settings that may differ from world to world.

use super::simd::Fill;
use crate::engine::cpu::lanes::{Lanes, by_lane};

#[derive(Clone, Copy)]
pub struct Parameters<L: Lanes> {
    /// The substep h, s, and 1/h.
    pub step: L,
    pub rate: L,
    /// The share of an anchor's displacement, and of an overlap, that one substep takes back.
    pub anchor_beta: L,
    pub push_share: L,
    /// For a compliance c with the relaxation time τ: c / h(h + τ), in (m/s) / (N·s), and τ / (h + τ).
    /// Both are zero for rigid contacts.
    pub softness: L,
    pub damping: L,
    pub warm_start: L::Mask,
}

by_lane!(Parameters: step, rate, anchor_beta, push_share, softness, damping, warm_start);

impl<L: Lanes> Parameters<L> {
    pub fn new(fill: &Fill<'_, L>) -> Self {
        Self {
            step: fill.number(&|_, start| start.step),
            rate: fill.number(&|_, start| 1.0 / start.step),
            anchor_beta: fill.number(&|scene, _| scene.settings.anchor_beta),
            push_share: fill.number(&|_, start| start.push_share),
            softness: fill.number(&|_, start| start.softness),
            damping: fill.number(&|_, start| start.damping),
            warm_start: fill.number(&|scene, _| scene.settings.warm_start.into()).gt(0.0),
        }
    }

    /// The lanes whose contacts have no compliance.
    #[inline(always)]
    pub fn rigid(&self) -> L::Mask {
        self.softness.le(0.0)
    }
}
