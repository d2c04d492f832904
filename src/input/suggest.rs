//! Hints for a name that is not known.
//!
//! A user who follows a hint must get the physics that they asked for. So a name in a study is only
//! ever corrected to the same word, by [`meant`]. [`nearest`] is for files, studies and engines.

use std::cmp::Reverse;

use super::Diagnostic;

/// Longer names get no suggestion, since edit distances take quadratic time.
const LONGEST: usize = 100;
/// The most names that a hint lists.
const LISTED: usize = 40;

/// The names to choose from.
pub(crate) trait Choices: IntoIterator<Item: AsRef<str>> {}

impl<T: IntoIterator<Item: AsRef<str>>> Choices for T {}

/// The known name that `name` most likely stands for, if any is near.
pub(crate) fn nearest<C: Choices>(name: &str, known: C) -> Option<C::Item> {
    if name.len() > LONGEST {
        return None;
    }
    let name = name.to_lowercase();
    let scored =
        known.into_iter().filter(|known| known.as_ref().len() <= LONGEST).filter_map(|known| {
            let lower = known.as_ref().to_lowercase();
            let distance = strsim::osa_distance(&name, &lower);
            let (short, long) =
                if name.len() < lower.len() { (&name, &lower) } else { (&lower, &name) };
            let typo = distance <= long.len().div_ceil(3) && distance < long.len();
            // Of two that are equally far, the one that starts alike.
            let shared = name.bytes().zip(lower.bytes()).take_while(|(a, b)| a == b).count();
            let plural = short.len() > 3 && long.starts_with(short.trim_end_matches('y'));
            let part = short.len() >= 3 && long.contains(short.as_str());
            (typo || plural || part).then_some(((distance, Reverse(shared)), known))
        });
    scored.min_by_key(|scored| scored.0).map(|scored| scored.1)
}

/// Other words for exactly the same thing, most of them from other engines.
const SYNONYMS: &[(&str, &str)] = &[
    ("position", "pos"),
    ("quaternion", "quat"),
    ("angular_velocity", "spin"),
    ("linear_velocity", "velocity"),
    ("static_friction", "friction"),
    ("dynamic_friction", "kinetic_friction"),
    ("torsional_friction", "spin_friction"),
    ("spinning_friction", "spin_friction"),
    ("bodies", "body"),
    ("okay", "ok"),
];

/// Other engines' words that look like one of ours, with that word and the difference.
const FALSE_FRIENDS: &[(&str, &str, &str)] = &[
    (
        "frictionloss",
        "friction",
        "that is MuJoCo's dry friction in a joint: `friction` under `[joint.NAME]`",
    ),
    ("joint_friction", "friction", "a joint's dry friction is `friction` under `[joint.NAME]`"),
];

/// From this length on, a word with two typos is still recognisable.
const LONG_WORD: usize = 7;

/// The one known name of which `name` is a misspelling, an inflection, an abbreviation or a synonym.
pub(crate) fn meant<C: Choices>(name: &str, known: C) -> Option<C::Item> {
    let lower = Some(name).filter(|name| name.len() <= LONGEST)?.to_lowercase();
    let known = known.into_iter().filter(|known| known.as_ref().len() <= LONGEST);
    let scored = known.filter_map(|known| Some((typo_distance(&lower, known.as_ref())?, known)));
    let mut scored: Vec<_> = scored.collect();
    scored.sort_by_key(|scored| scored.0);
    scored.dedup_by(|a, b| a.1.as_ref() == b.1.as_ref());
    let is_clear = scored.get(1).is_none_or(|second| second.0 != scored[0].0);
    scored.into_iter().next().filter(|_| is_clear).map(|scored| scored.1)
}

/// How far a lower-case name is from a known one, the nearest sorting first; `None` if they are
/// different words.
fn typo_distance(name: &str, known: &str) -> Option<(usize, Reverse<usize>)> {
    let known = &*known.to_lowercase();
    let distance = strsim::osa_distance(name, known);
    let (shortest, longest) = (name.len().min(known.len()), name.len().max(known.len()));
    let misspelt = distance <= 1 + usize::from(shortest >= LONG_WORD);
    let inflected = matches!(name.strip_prefix(known), Some("s" | "es" | "ed"));
    let abbreviated = name.len() >= 3 && known.starts_with(name);
    // `mu_k` and `mu_s`, `ixy` and `ixx`, or `cube8` and `cube7` are different things, as are `R`
    // and `r`, or `ax` and `x`.
    let apart = distance > 0 && (stem(name) == stem(known) || shortest == 1) || longest == 1;
    let synonym = SYNONYMS.contains(&(name, known));
    let alike = name.bytes().zip(known.bytes()).take_while(|(a, b)| a == b).count();
    (synonym || (misspelt || inflected || abbreviated) && !apart)
        .then_some((if synonym { 0 } else { distance }, Reverse(alike)))
}

/// A name without what tells it from its siblings: a subscript, a number, or axes.
fn stem(name: &str) -> &str {
    match name.rsplit_once('_') {
        Some((stem, subscript)) if subscript.len() <= 2 => stem,
        _ if name.len() <= 3 && name.ends_with(['x', 'y', 'z']) => {
            name.trim_end_matches(['x', 'y', 'z'])
        }
        _ => name.trim_end_matches(|c: char| c.is_ascii_digit()),
    }
}

/// The error for a name that is none of the `known` ones. `kind` is such as "key" or "body".
pub(crate) fn unknown(kind: &str, name: &str, known: impl Choices) -> Diagnostic {
    let known: Vec<_> = known.into_iter().collect();
    let error = refusal(kind, name, &known, meant(name, &known));
    let is_known = |word: &str| known.iter().any(|known| known.as_ref() == word);
    let friends = FALSE_FRIENDS.iter().filter(|friend| friend.0 == name && is_known(friend.1));
    friends.fold(error, |error, friend| error.hint(friend.2))
}

/// The same for a study or an engine, where any near name is worth a hint.
pub(crate) fn unknown_near(kind: &str, name: &str, known: impl Choices) -> Diagnostic {
    let known: Vec<_> = known.into_iter().collect();
    refusal(kind, name, &known, nearest(name, &known))
}

fn refusal<S: AsRef<str>>(kind: &str, name: &str, known: &[S], guess: Option<&S>) -> Diagnostic {
    let hint = match guess {
        Some(guess) => format!("did you mean `{}`?", guess.as_ref()),
        None if known.is_empty() => "there is none to choose from here".into(),
        None => {
            let listed: Vec<&str> = known.iter().take(LISTED).map(AsRef::as_ref).collect();
            let more = if known.len() > LISTED { ", …" } else { "" };
            format!("known here: {}{more}", listed.join(", "))
        }
    };
    Diagnostic::error(format!("unknown {kind} `{name}`")).hint(hint)
}
