//! Times as clocks and calendars write them: `12:30:05.25`, `2024-03-01T12:30:05+01:00`.

use chrono::{Datelike, NaiveDate};

/// Times are held as whole billionths, so that the difference of two is exact.
pub(super) const BILLION: i128 = 1_000_000_000;
pub(super) const DAY: i128 = 86_400 * BILLION;

const DATE_FORMATS: &[&str] = &[
    "%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%d %b %Y", "%d-%b-%Y",
];

pub(super) struct Stamp<'a> {
    /// As written, since it takes the whole column to tell days from months. It may be empty.
    pub date: &'a str,
    /// Nanoseconds since that date began in UTC. `None` for `12:30`, which may be hours or minutes.
    pub time: Option<i128>,
}

pub(super) fn is_time(cell: &str) -> bool {
    stamp(cell).is_some()
}

/// A decimal number in billionths, if that holds all its digits.
pub(super) fn billionths(cell: &str) -> Option<i128> {
    let (mantissa, exponent) = cell.split_once(['e', 'E']).unwrap_or((cell, "0"));
    let (whole, fraction) = mantissa.split_once(['.', ',']).unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');
    let shift = 9 + i32::from(exponent.parse::<i8>().ok()?);
    let shifted = |text: &str, places: i32| match text {
        "" => Some(0),
        _ => digits(text)?.checked_mul(10i128.checked_pow(places.try_into().ok()?)?),
    };
    let size = shifted(whole.strip_prefix(['-', '+']).unwrap_or(whole), shift)?
        .checked_add(shifted(fraction, shift - i32::try_from(fraction.len()).ok()?)?)
        // So that a difference cannot overflow.
        .filter(|&size| size < i128::MAX / 2)?;
    Some(if whole.starts_with('-') { -size } else { size })
}

fn digits(text: &str) -> Option<i128> {
    text.parse::<u64>().ok().filter(|_| !text.starts_with('+')).map(i128::from)
}

pub(super) fn stamp(cell: &str) -> Option<Stamp<'_>> {
    let colon =
        Some(cell).filter(|cell| cell.starts_with(|c: char| c.is_ascii_digit()))?.find(':')?;
    let (date, rest) = cell.split_at(cell[..colon].rfind([' ', 'T']).map_or(0, |gap| gap + 1));
    let date = date.trim_end_matches([' ', 'T', ',']);
    let end = rest.find(|c: char| !c.is_ascii_digit() && !":.,".contains(c)).unwrap_or(rest.len());
    let (clock, suffix) = (&rest[..end], rest[end..].trim_start());
    let mut parts = clock.split(':');
    let (first, second, third) = (parts.next()?, parts.next()?, parts.next());
    let has_fraction = second.contains(['.', ',']);
    let (hours, minutes, seconds) = match third {
        Some(third) => (digits(first)?, digits(second).filter(|&m| m < 60)?, billionths(third)?),
        None if has_fraction => (0, digits(first)?, billionths(second)?),
        None => (digits(first)?, digits(second).filter(|&m| m < 60)?, 0),
    };
    let (hours, zone) = match suffix {
        "" | "Z" | "z" | "UTC" | "GMT" => (hours, 0),
        "AM" | "am" => (hours % 12, 0),
        "PM" | "pm" => (hours % 12 + 12, 0),
        _ => (hours, zone_minutes(suffix)?),
    };
    let is_clear = third.is_some() || has_fraction || !date.is_empty() || !suffix.is_empty();
    let time = (hours * 60 + minutes - zone) * 60 * BILLION + seconds;
    // A minute with a leap second has 61.
    (parts.next().is_none() && !clock.ends_with(':') && seconds < 61 * BILLION)
        .then_some(Stamp { date, time: is_clear.then_some(time) })
}

/// `+01:00`, `-0530` or `+01`.
fn zone_minutes(zone: &str) -> Option<i128> {
    let (hours, minutes) = zone.strip_prefix(['+', '-'])?.split_at_checked(2)?;
    let minutes = if minutes.is_empty() { 0 } else { digits(minutes.trim_start_matches(':'))? };
    Some((digits(hours)? * 60 + minutes) * if zone.starts_with('-') { -1 } else { 1 })
}

/// Why a column's dates cannot be read, and the first that is at fault.
pub(super) enum DateFault {
    Unknown(usize),
    /// Days and months could be either way round, and it matters.
    Ambiguous(usize),
}

/// How many days each date lies after the first.
pub(super) fn days(dates: &[&str]) -> Result<Vec<i32>, DateFault> {
    if dates == [""] {
        return Ok(vec![0]);
    }
    let read = |format: &&str| {
        let days = dates.iter().map_while(|date| NaiveDate::parse_from_str(date, format).ok());
        let days: Vec<i32> = days.map(|day| day.num_days_from_ce()).collect();
        days.iter().map(|day| day - days[0]).collect::<Vec<_>>()
    };
    let readings = DATE_FORMATS.iter().map(read);
    let (whole, partial): (Vec<_>, Vec<_>) = readings.partition(|days| days.len() == dates.len());
    let Some(first) = whole.first() else {
        return Err(DateFault::Unknown(partial.iter().map(Vec::len).max().unwrap_or(0)));
    };
    match (0..dates.len()).find(|&date| whole.iter().any(|other| other[date] != first[date])) {
        Some(date) => Err(DateFault::Ambiguous(date)),
        None => Ok(first.clone()),
    }
}
