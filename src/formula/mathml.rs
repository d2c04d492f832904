//! LaTeX as MathML, for prose and for the labels of plots.

use std::thread;

use math_core::{LatexToMathML, MathDisplay};

/// Longer LaTeX is shown as it was typed.
const LONGEST: usize = 2000;
/// The parser recurses, at worst once for each byte, and in an unoptimised build its frames are large.
const STACK_PER_BYTE: usize = 64 << 10;

/// The error says what is wrong with the LaTeX.
pub(crate) fn convert(latex: &str, display: MathDisplay) -> Result<String, String> {
    if latex.len() > LONGEST {
        return Err(format!("longer than {LONGEST} characters"));
    }
    let parse = || {
        let converted = LatexToMathML::default().convert_with_local_state(latex, display);
        converted.map(|result| result.mathml).map_err(|error| error.error_message())
    };
    thread::scope(|scope| {
        let parser = thread::Builder::new().stack_size(STACK_PER_BYTE * (latex.len() + 16));
        let parser = parser.spawn_scoped(scope, parse).map_err(|error| error.to_string())?;
        parser.join().unwrap_or_else(|_| Err("it could not be typeset".into()))
    })
}
