//! Anchors, which keep unconverged solves from adding up to creep.
//!
//! A contact that should stick sums its slip, d = Σ h·u over the friction rows. The position
//! correction then aims at the slip −β·d/h, where β is `anchor_beta`.

use super::super::collision::Anchor;
use super::contact::Contact;
use super::frame::ContactFrame;
use crate::engine::cpu::lanes::{Lanes, Mask};
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::Law;
use crate::engine::rigid::tuning::TORN_SHARE;

impl<L: Lanes> Anchor<L> {
    /// d, as friction rows.
    #[inline(always)]
    pub fn rows(&self, frame: &ContactFrame<L>) -> V3<L> {
        V3 { z: self.twist, ..frame.along(self.shift) }
    }

    /// Adds a displacement, given as friction rows, in those of the lanes in which it holds.
    #[inline(always)]
    pub fn add(&mut self, frame: &ContactFrame<L>, moved: V3<L>, lanes: L::Mask) {
        let moved = moved.keep(lanes & self.holds);
        self.shift += (frame.x * moved.x + frame.y * moved.y).keep(lanes & self.holds);
        self.twist += moved.z;
    }

    #[inline(always)]
    pub fn release(&mut self, lanes: L::Mask) {
        (self.shift, self.twist) = (self.shift.keep(!lanes), self.twist.keep(!lanes));
    }
}

impl<L: Lanes> Contact<L> {
    /// Its anchor after a step in which it `moved` this far. There is none in lanes that are not
    /// loaded, that `slip` in earnest, or that began the step in a slide or bounced.
    #[inline(always)]
    pub fn next_anchor(&self, moved: V3<L>, slip: L::Mask) -> Anchor<L> {
        let holds = !slip & !self.law.kinetic & !self.bounced;
        let mut anchor = Anchor { holds, shift: moved.zero(), twist: moved.x.zero() };
        let mut moved = self.anchor + moved;
        // Nothing resists a twist about a corner that bears the whole load, so none is kept.
        let pivots = self.pivots();
        if pivots.any() {
            moved = moved.replace(pivots, self.pressure().slip(moved));
        }
        anchor.add(&self.constraint.frame, moved, self.loaded());
        anchor
    }

    /// Forgets the slip so far in these lanes. In a loop, anchors from unconverged steps do not fit
    /// together, and would keep it astir after an exact solve has brought it to rest.
    #[inline(always)]
    pub fn drop_anchor(&mut self, lanes: L::Mask) {
        self.anchor = self.anchor.keep(!lanes);
        self.constraint.correction.friction = self.constraint.correction.friction.keep(!lanes);
    }

    /// The lanes whose anchor is far off, and which friction at its limit could not pull back. Kept,
    /// such an anchor would strain against those of the neighbouring contacts for ever.
    #[inline(always)]
    pub fn is_torn(&self) -> L::Mask {
        let (anchor, length) = (self.anchor.abs(), self.constraint.length);
        let corrected = length.mask(self.law.kind == Law::Patch);
        corrected
            & !self.law.stuck
            & anchor.x.max(anchor.y).max(anchor.z * length).gt(length * TORN_SHARE)
    }
}
