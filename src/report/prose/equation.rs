//! Displayed maths, in pieces that a narrow screen can put on lines of their own.

use math_core::MathDisplay;

use super::maths;

pub(super) fn typeset(latex: &str) -> String {
    let pieces: Result<String, _> =
        pieces(latex).into_iter().map(|piece| maths::convert(piece, MathDisplay::Block)).collect();
    let html = pieces.unwrap_or_else(|_| maths::typeset(latex, MathDisplay::Block));
    format!("<stiction-maths class=\"equation\">{html}</stiction-maths>")
}

/// What stands between the `\quad` and `\qquad` that are outside all groups. A command whose effect
/// lasts to the end, such as `\color`, keeps it all in one piece.
fn pieces(latex: &str) -> Vec<&str> {
    const LASTING: [&str; 12] = [
        "color",
        "textstyle",
        "scriptstyle",
        "rm",
        "bf",
        "it",
        "small",
        "large",
        "over",
        "choose",
        "def",
        "newcommand",
    ];
    let (mut pieces, mut start, mut depth, mut escaped) = (Vec::new(), 0, 0, false);
    for (at, c) in latex.char_indices() {
        let command = || latex[at..].split(|c: char| !c.is_ascii_alphabetic()).next();
        match (c, escaped.then(command).flatten()) {
            ('{', None) | (_, Some("left" | "begin")) => depth += 1,
            ('}', None) | (_, Some("right" | "end")) => depth -= 1,
            (_, Some(space @ ("quad" | "qquad"))) if depth == 0 => {
                pieces.push(&latex[start..at - 1]);
                start = at + space.len();
            }
            (_, Some(name)) if depth == 0 && LASTING.contains(&name) => return vec![latex],
            _ => {}
        }
        escaped = c == '\\' && !escaped;
    }
    pieces.push(&latex[start..]);
    pieces.retain(|piece| !piece.trim().is_empty());
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_equation_breaks_only_at_its_own_wide_spaces() {
        assert_eq!(pieces(r"a = \{1\}, \qquad b \quad\quad c"), [r"a = \{1\}, ", " b ", " c"]);
        for whole in [
            r"\frac{a \quad b}{c}",
            r"\left( a \quad b \right)",
            r"\begin{cases} a \quad b \\quad \end{cases}",
            r"a \quad \color{red} b \quad c",
        ] {
            assert_eq!(pieces(whole), [whole]);
        }
    }
}
