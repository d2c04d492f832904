//! Commands as a POSIX shell reads them.

/// The words, each quoted if need be so that it stays one word of plain text.
pub(crate) fn command<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let quoted = |word: S| shell_escape::unix::escape(word.as_ref().into()).into_owned();
    words.into_iter().map(quoted).collect::<Vec<_>>().join(" ")
}

/// A path that no command takes for an option. `-` alone stands for standard input.
pub(crate) fn operand(path: &str) -> String {
    if path.starts_with('-') && path != "-" { format!("./{path}") } else { path.into() }
}
