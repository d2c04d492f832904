//! A cell's source, folded and lightly coloured.

use crate::notebook::Cell;
use crate::report::html::escape;

/// A longer cell, such as a pasted list of cases, is cut short.
const LONGEST: usize = 20_000;
/// What opens and closes each kind of string. The long forms come first, as they begin like the short.
const QUOTES: [&str; 4] = ["\"\"\"", "'''", "\"", "'"];

pub(crate) fn folded(Cell { info, text: toml, line, .. }: &Cell) -> String {
    let shown = &toml[..toml.floor_char_boundary(LONGEST)];
    format!(
        "<details class=\"source\"><summary>{}, line {line}</summary><pre><code>{}{}</code></pre></details>",
        escape(info.split_once(char::is_whitespace).map_or(info, |(_, kind)| kind)),
        coloured(shown.replace('\r', "").trim_end()),
        if shown.len() < toml.len() { "\n…" } else { "" },
    )
}

fn coloured(toml: &str) -> String {
    let (mut html, mut rest) = (String::new(), toml);
    // Within brackets, a new line continues a value.
    let (mut depth, mut starts_entry) = (0, true);
    while let Some(first) = rest.chars().next() {
        let until = |ends: &[char]| rest.find(ends).unwrap_or(rest.len());
        let (class, length) = match first {
            '#' => ("comment", until(&['\n'])),
            '[' if starts_entry => ("table", until(&['\n', '#'])),
            _ if let Some(length) = string_length(rest) => ("text", length),
            _ if starts_entry && first.is_alphanumeric() => ("key", until(&['=', '\n'])),
            _ => ("", first.len_utf8()),
        };
        let (token, after) = rest.split_at(length);
        html += &match class {
            "" => escape(token),
            _ => format!("<span class=\"{class}\">{}</span>", escape(token)),
        };
        depth += i32::from(matches!(token, "[" | "{")) - i32::from(matches!(token, "]" | "}"));
        starts_entry = depth == 0 && (first == '\n' || (starts_entry && first.is_whitespace()));
        rest = after;
    }
    html
}

/// If `toml` starts with a string: its length, with the quotes.
fn string_length(toml: &str) -> Option<usize> {
    let quote = QUOTES.into_iter().find(|quote| toml.starts_with(quote))?;
    let mut escaped = false;
    let end = toml.char_indices().skip(quote.len()).find(|&(at, c)| {
        let closes = !escaped && toml[at..].starts_with(quote);
        escaped = c == '\\' && !escaped && quote.starts_with('"');
        closes
    });
    Some(end.map_or(toml.len(), |(at, _)| at + quote.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_keeps_its_colour_over_several_lines() {
        let html = coloured("[t]\na = '''x\nb = 1 # y'''\nc = [\n[1],\n] # z");
        let spans: Vec<&str> = html.split("<span class=\"").skip(1).collect();
        let classes: Vec<&str> = spans.iter().filter_map(|span| span.split('"').next()).collect();
        assert_eq!(classes, ["table", "key", "text", "key", "comment"]);
        assert!(spans[2].contains("b = 1 # y"), "{html}");
    }
}
