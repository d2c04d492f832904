//! Whether a file's decimals take a point or a comma.

use crate::input::{Result, Span};

/// The evidence that the cells give.
#[derive(Default)]
pub(crate) struct Decimals {
    /// For the point and for the comma: whether some cell shows beyond doubt that it marks
    /// decimals.
    sure: [bool; 2],
    /// The first number such as 1.234 or 1,234, where it may group thousands.
    doubtful: [Option<Span>; 2],
}

impl Decimals {
    pub fn survey(&mut self, cell: &str, place: impl Fn() -> Span) {
        for (index, mark) in ['.', ','].into_iter().enumerate() {
            let Some((whole, rest)) = cell.trim_start_matches(['-', '+', '−']).split_once(mark)
            else {
                continue;
            };
            let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
            let groups =
                (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3;
            if groups && digits(whole) && digits(rest) {
                self.doubtful[index].get_or_insert_with(&place);
            } else {
                self.sure[index] = true;
            }
        }
    }

    /// Refuses a number that could be read in two ways. Semicolons between cells go with decimal
    /// commas.
    pub fn check(&self, has_semicolons: bool) -> Result<()> {
        let ([point_sure, comma_sure], [point, comma]) = (self.sure, &self.doubtful);
        let commas_are_decimal = !point_sure && (comma_sure || has_semicolons);
        let comma_in_doubt = comma.as_ref().filter(|_| !commas_are_decimal);
        let point_in_doubt = point.as_ref().filter(|_| comma_sure || comma.is_some());
        comma_in_doubt.or(point_in_doubt).map_or(Ok(()), |cell| {
            let text = cell.text();
            let (whole, decimal) = (text.replace(['.', ','], ""), text.replace(',', "."));
            let hint = "use no thousands separators, and one decimal mark throughout the file";
            cell.refuse(format!("`{text}` could mean {whole} or {decimal}"), hint)
        })
    }
}
