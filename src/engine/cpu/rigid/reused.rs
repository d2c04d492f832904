//! A list whose items are overwritten where they lie.

use std::ops::{Deref, DerefMut};

/// A contact is kilobytes long. Built on the stack and pushed, it would be written twice, and the
/// fields that a scene never uses would have to be written too.
pub struct Reused<T> {
    items: Vec<T>,
    len: usize,
}

impl<T> Reused<T> {
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Adds an item, which holds whatever an earlier one left there.
    #[inline(always)]
    pub fn next(&mut self, blank: impl FnOnce() -> T) -> &mut T {
        #[cold]
        #[inline(never)]
        fn grow<T>(items: &mut Vec<T>, blank: impl FnOnce() -> T) {
            items.push(blank());
        }
        if self.len == self.items.len() {
            grow(&mut self.items, blank);
        }
        self.len += 1;
        &mut self.items[self.len - 1]
    }

    /// Has so many items, each of which holds whatever an earlier one left there.
    pub fn resize(&mut self, len: usize, blank: impl FnMut() -> T) {
        self.items.resize_with(len.max(self.items.len()), blank);
        self.len = len;
    }

    /// Takes back the last item.
    pub fn pop(&mut self) {
        self.len -= 1;
    }

    pub fn bytes(&self) -> usize {
        held(&self.items)
    }
}

/// The bytes that a list holds.
pub fn held<T>(items: &Vec<T>) -> usize {
    items.capacity() * size_of::<T>()
}

impl<T> From<Vec<T>> for Reused<T> {
    fn from(items: Vec<T>) -> Self {
        Self { len: items.len(), items }
    }
}

impl<T> Default for Reused<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> Deref for Reused<T> {
    type Target = [T];
    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items[..self.len]
    }
}

impl<T> DerefMut for Reused<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[..self.len]
    }
}
