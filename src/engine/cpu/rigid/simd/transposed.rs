//! A copy of a list of records in which each lane's numbers lie side by side.
//!
//! Any lanes of it are gathered into a register by a few whole loads and shuffles. In the list itself that
//! takes a load for each number, each from another cache line.

use super::super::reused::held;
use super::lane_map::{Kind, LaneMap};
use crate::engine::cpu::lanes::{Lanes, Record, WIDEST};

/// For records of up to `N` numbers.
#[derive(Clone)]
pub struct Transposed<L, const N: usize> {
    /// A *row* for each of the first `lanes` of each item. It fills a whole number of registers.
    registers: Vec<L>,
    lanes: usize,
}

/// The row for each lane of a register.
type Rows = [u32; WIDEST];

impl<L: Lanes, const N: usize> Transposed<L, N> {
    const ROW: usize = N.div_ceil(L::WIDTH);

    pub fn new() -> Self {
        Self { registers: Vec::new(), lanes: 0 }
    }

    pub fn bytes(&self) -> usize {
        held(&self.registers)
    }

    /// Makes room for the first `lanes` of so many items. The rows are then arbitrary.
    #[inline(always)]
    pub fn reset(&mut self, items: usize, lanes: usize, zero: L) {
        self.lanes = lanes;
        // The last row takes what is scattered from lanes that are not in use.
        self.registers.resize((items * lanes + 1) * Self::ROW, zero);
    }

    #[inline(always)]
    pub fn set(&mut self, item: usize, record: &impl Record<L>) {
        if self.lanes > 1 {
            return self.scatter_rows(&self.rows_of_item(item, self.spare_row()), record);
        }
        // A single lane is not worth the shuffles.
        let row = &mut self.registers[item * Self::ROW..][..Self::ROW];
        let mut numbers = [row[0]; N];
        record.write(&mut numbers, &mut 0);
        for (at, number) in numbers.iter().enumerate() {
            row[at / L::WIDTH].copy_lane(at % L::WIDTH, number, 0);
        }
    }

    /// The lanes that it has no rows for repeat the last one.
    #[inline(always)]
    pub fn get(&self, item: usize, record: &mut impl Record<L>) {
        self.gather_rows(&self.rows_of_item(item, self.row(item, self.lanes - 1)), record);
    }

    /// Gives each lane of a contact-major register the record of its A (`end` 0) or B.
    #[inline(always)]
    pub fn gather(&self, map: &LaneMap, end: usize, record: &mut impl Record<L>) {
        self.gather_rows(&self.rows_of_end::<false>(map, end), record);
    }

    #[inline(always)]
    pub fn scatter(&mut self, map: &LaneMap, end: usize, record: &impl Record<L>) {
        self.scatter_rows(&self.rows_of_end::<true>(map, end), record);
    }

    /// Takes the rows of a contact's free bodies from a copy.
    pub fn take(&mut self, map: &LaneMap, copy: &Self) {
        for end in (0..2).filter(|&end| map.free[end]) {
            for &row in &self.rows_of_end::<true>(map, end)[..L::WIDTH] {
                let row = row as usize * Self::ROW..(row as usize + 1) * Self::ROW;
                self.registers[row.clone()].copy_from_slice(&copy.registers[row]);
            }
        }
    }

    #[inline(always)]
    fn row(&self, item: usize, lane: usize) -> u32 {
        (item * self.lanes + lane) as u32
    }

    #[inline(always)]
    fn spare_row(&self) -> u32 {
        (self.registers.len() / Self::ROW - 1) as u32
    }

    #[inline(always)]
    fn rows_of_item(&self, item: usize, others: u32) -> Rows {
        let mut rows = [others; WIDEST];
        for (lane, row) in rows[..L::WIDTH].iter_mut().enumerate() {
            *row = if lane < self.lanes { self.row(item, lane) } else { *row };
        }
        rows
    }

    /// A lane that is not in use reads the first row, and `WRITES` the spare one.
    #[inline(always)]
    fn rows_of_end<const WRITES: bool>(&self, map: &LaneMap, end: usize) -> Rows {
        let Kind::ContactMajor(table) = &map.kind else { unreachable!("it needs no gathering") };
        let mut rows = [self.spare_row(); WIDEST];
        for (index, (row, lane)) in rows[..L::WIDTH].iter_mut().zip(&table.lanes).enumerate() {
            let own = self.row(lane.bodies[end].into(), lane.world.into());
            *row = if WRITES && index >= table.count.into() { *row } else { own };
        }
        rows
    }

    #[inline(always)]
    fn gather_rows(&self, rows: &Rows, record: &mut impl Record<L>) {
        let mut numbers = [self.registers[0]; N];
        for (part, numbers) in numbers.chunks_mut(L::WIDTH).enumerate() {
            let mut block = [numbers[0]; WIDEST];
            for (register, &row) in block[..L::WIDTH].iter_mut().zip(rows) {
                *register = self.registers[row as usize * Self::ROW + part];
            }
            let block = transposed(block);
            for (number, &register) in numbers.iter_mut().zip(&block) {
                *number = register;
            }
        }
        record.read(&numbers, &mut 0);
    }

    #[inline(always)]
    fn scatter_rows(&mut self, rows: &Rows, record: &impl Record<L>) {
        let zero = self.registers[0].zero();
        let mut numbers = [zero; N];
        record.write(&mut numbers, &mut 0);
        for (part, numbers) in numbers.chunks(L::WIDTH).enumerate() {
            let mut block = [zero; WIDEST];
            for (register, &number) in block.iter_mut().zip(numbers) {
                *register = number;
            }
            for (&register, &row) in transposed(block)[..L::WIDTH].iter().zip(rows) {
                self.registers[row as usize * Self::ROW + part] = register;
            }
        }
    }
}

/// Of the first `WIDTH` registers, as a square of numbers. Each round moves one bit of an index from the
/// lane's to the register's.
#[inline(always)]
fn transposed<L: Lanes>(mut block: [L; WIDEST]) -> [L; WIDEST] {
    let half = L::WIDTH / 2;
    for _ in 0..L::WIDTH.ilog2() {
        let old = block;
        for index in 0..half {
            [block[2 * index], block[2 * index + 1]] = old[index].interleave(old[index + half]);
        }
    }
    block
}
