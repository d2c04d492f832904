//! A study's text as HTML: its Markdown, its maths, and the values that stand in it.

mod equation;
pub(super) mod font;
pub(super) mod inline;
pub(super) mod markdown;
pub(super) mod maths;
