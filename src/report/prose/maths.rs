//! LaTeX as MathML, which browsers typeset without a script.

use math_core::MathDisplay;

pub(crate) use crate::formula::mathml::convert;
use crate::report::html::escape;

/// The maths typeset, or its source and what is wrong with it.
pub(crate) fn typeset(latex: &str, display: MathDisplay) -> String {
    convert(latex, display).unwrap_or_else(|why| {
        format!("<code class=\"bad-maths\" title=\"{}\">{}</code>", escape(&why), escape(latex))
    })
}
