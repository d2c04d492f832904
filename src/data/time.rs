//! The column of times: which it is, and how long after a trial's first sample each one lies.

use super::clock::{self, BILLION, DAY, DateFault};
use super::header::Header;
use super::sheet::{Cells, Place, Sheet, SheetColumn, Strings};
use super::unit::Unit;
use super::values::{self, Reader};
use crate::formula::is_empty;
use crate::input::{Diagnostic, Result};

const OTHER_COLUMN: &str =
    "name the column of times with `time = \"…\"`, or give `rate` in Hz if the file has none";

/// A spreadsheet stores a date as days since 1900. These are the years 2000 to 2050.
const SERIAL_DATES: std::ops::Range<f64> = 36_526.0..54_789.0;

pub(super) enum Times {
    Seconds(Vec<f64>),
    /// Billionths of a unit. As an `f64`, a time since 1970 is only good to a quarter microsecond.
    Exact(Vec<i128>, Unit),
}

/// The first column that neither names the trials nor numbers the rows.
pub(super) fn default_column(
    sheet: &Sheet,
    trial: Option<usize>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<usize> {
    let others = || sheet.columns.iter().enumerate().filter(|(own, _)| Some(*own) != trial);
    let Some((first, SheetColumn { header, .. })) = others().find(|(_, own)| !is_index(own)) else {
        let error = Diagnostic::error(format!("{} has no column of times", sheet.path));
        return Err(error.hint(OTHER_COLUMN));
    };
    if others().count() == 1 && !header.suggests_time() {
        let message = format!("`{}` is the only column, and would be the time", header.name);
        return Err(header.place.error(message).hint(OTHER_COLUMN));
    }
    let likelier = others().map(|(_, own)| &own.header).find(|own| own.suggests_time());
    warnings.extend(likelier.filter(|_| !header.suggests_time()).map(|likelier| {
        let message = format!("`{}` is taken for the time, as the first column", header.name);
        header.place.warning(message).hint(format!("did you mean `time = \"{}\"`?", likelier.name))
    }));
    Ok(first)
}

/// Whether it is an index that pandas or R gave a name.
fn is_index(column: &SheetColumn) -> bool {
    let is_whole = || match &column.cells {
        Cells::Written(cells) => cells.iter().all(|cell| cell.parse::<u64>().is_ok()),
        cells => matches!(cells, Cells::Whole(_)),
    };
    let is_named_so = ["index", "Index", "level_0", "X", "#"].contains(&&*column.header.written);
    is_named_so && column.header.unit == Unit::NONE && is_whole()
}

fn check_unit(header: &Header, warnings: &mut Vec<Diagnostic>) -> Result<()> {
    let name = &header.name;
    if header.unit != Unit::NONE && header.unit.si != "s" {
        let message =
            format!("`{}` is taken for the time, but has no unit of time", header.written);
        return Err(header.place.error(message).hint(OTHER_COLUMN));
    }
    let counts = ["frame", "sample", "step"].iter().any(|word| name.eq_ignore_ascii_case(word));
    if header.unit == Unit::NONE && counts {
        let warning = header.place.warning(format!("`{name}` is read as a time in seconds"));
        warnings.push(warning.hint(OTHER_COLUMN));
    }
    let ending = name.rsplit('_').next().unwrap_or(name);
    let implied = Unit::known(ending).filter(|unit| unit.si == "s" && unit.to_si(1.0) != 1.0);
    if header.unit == Unit::NONE && implied.is_some() {
        let warning =
            header.place.warning(format!("`{name}` has no unit, so it is read in seconds"));
        warnings.push(warning.hint(format!("a unit stands in brackets: `time ({ending})`")));
    }
    Ok(())
}

impl Times {
    pub fn read(column: &SheetColumn, reader: &mut Reader<'_>) -> Result<Self> {
        let SheetColumn { header, cells, field } = column;
        check_unit(header, reader.warnings)?;
        if let Cells::Written(cells) | Cells::Text(cells) = cells
            && cells.iter().find(|cell| !values::is_gap(cell)).is_some_and(clock::is_time)
        {
            return Self::of_clock(cells, |row| reader.places.cell(row, *field));
        }
        let read = reader.read(column, false)?;
        if read.is_text {
            let error = reader
                .places
                .cell(0, *field)
                .error(format!("`{}` is taken for the time, but holds text", header.name));
            return Err(error
                .hint("a time is a number, or such as 2024-03-01 12:30:05.25")
                .hint(OTHER_COLUMN));
        }
        if let Some(row) = read.values.iter().position(|&time| is_empty(time)) {
            return Err(no_time(&reader.places.cell(row, *field)));
        }
        let is_serial = SERIAL_DATES.contains(&read.values[0]) && header.unit == Unit::NONE;
        reader.warnings.extend(is_serial.then(|| {
            let message =
                format!("`{}` is read in seconds, but may be a spreadsheet's dates", header.name);
            header.place.warning(message).hint("put `(s)` or `(day)` after its name")
        }));
        let exact: Option<Vec<i128>> = match cells {
            Cells::Written(cells) => cells.iter().map(clock::billionths).collect(),
            Cells::Whole(cells) => cells.iter().map(|&n| Some(i128::from(n?) * BILLION)).collect(),
            Cells::Text(_) | Cells::Real(_) => None,
        };
        Ok(exact.map_or(Self::Seconds(read.values), |exact| Self::Exact(exact, header.unit)))
    }

    fn of_clock(cells: &Strings, place: impl Fn(usize) -> Place) -> Result<Self> {
        const FORM: &str = "write times as 12:30:05.25 or 2024-03-01 12:30:05.25, all in one way";
        // Each date, and the row from which on it holds.
        let (mut times, mut dates, mut starts) = (Vec::new(), Vec::new(), Vec::new());
        for (row, cell) in cells.iter().enumerate() {
            let refuse = |why: &str| place(row).error(format!("`{cell}` {why}")).hint(FORM);
            let stamp = clock::stamp(cell).ok_or_else(|| match values::is_gap(cell) {
                true => no_time(&place(row)),
                false => refuse("is not a time, as those above it are"),
            })?;
            times.push(
                stamp
                    .time
                    .ok_or_else(|| refuse("could be hours and minutes, or minutes and seconds"))?,
            );
            if dates.last() != Some(&stamp.date) {
                dates.push(stamp.date);
                starts.push(row);
            }
        }
        let days = clock::days(&dates).map_err(|fault| {
            let (date, message) = match fault {
                DateFault::Unknown(date) => (date, "the date of this time cannot be read"),
                DateFault::Ambiguous(date) => {
                    (date, "this date could have its day or its month first")
                }
            };
            place(starts[date]).error(message).hint(FORM)
        })?;
        starts.push(times.len());
        for (rows, day) in starts.windows(2).zip(days) {
            times[rows[0]..rows[1]].iter_mut().for_each(|time| *time += i128::from(day) * DAY);
        }
        Ok(Self::Exact(times, Unit::NONE))
    }

    /// The seconds from one row to another.
    pub fn between(&self, from: usize, to: usize) -> f64 {
        match self {
            Self::Seconds(times) => times[to] - times[from],
            Self::Exact(times, unit) => unit.to_si(match times[to] - times[from] {
                span if span % BILLION == 0 => (span / BILLION) as f64,
                span => span as f64 / BILLION as f64,
            }),
        }
    }
}

fn no_time(place: &Place) -> Diagnostic {
    place.error("this sample has no time").hint("give it one, or take the row out")
}
