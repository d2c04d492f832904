//! Lays out maths as TeX does in a line of text (The TeXbook, appendix G), with fewer cases.
//!
//! Root signs and bars are lines, not glyphs, so they cover what they must with any font.
//! Here a block's ascent and descent are those of its ink.

use super::{Block, FONT_SIZE, Font, Rule};
use crate::label::Maths;

/// The height of a fraction's bar above the baseline, and the thickness of a rule, em.
const AXIS: f64 = 0.33;
const RULE: f64 = 0.06;
/// The least gap between a rule and what it covers, em.
const CLEARANCE: f64 = 0.13;
/// The size of a script, and of a fraction's parts, beside their surroundings.
const SCRIPT: f64 = 0.72;
const FRACTION: f64 = 0.82;
const SMALLEST: f64 = 0.55 * FONT_SIZE;

pub(super) fn typeset(maths: &Maths) -> Block {
    lay_out(maths, FONT_SIZE)
}

fn lay_out(maths: &Maths, size: f64) -> Block {
    let smaller = |part: &Maths, factor: f64| lay_out(part, (size * factor).max(SMALLEST));
    let script = |part: &Option<Box<Maths>>| part.as_deref().map(|part| smaller(part, SCRIPT));
    match maths {
        Maths::Row(parts) => row(parts, size),
        Maths::Symbols(text, weight) => symbols(text, Font::of(*weight), size),
        Maths::Operator { sign, space, .. } => {
            // Scripts are set tight.
            let space = space.map(|em| if size > SCRIPT * FONT_SIZE { em * size } else { 0.0 });
            padded(symbols(sign, Font::Regular, size), space)
        }
        Maths::Space(em) => Block { width: em.max(0.0) * size, ..Block::default() },
        // A text font's primes are raised and small already.
        Maths::Scripts { base, sub, sup: Some(sup) } if is_primes(sup) => {
            let mut block = lay_out(base, size);
            let x = block.width + overhang(&block);
            block = scripts(block, script(sub), None, size);
            block.place(lay_out(sup, size), (x, 0.0));
            block
        }
        Maths::Scripts { base, sub, sup } => match &**base {
            // The space after `\max` belongs after its scripts.
            Maths::Operator { sign, space, .. } => {
                let sign = symbols(sign, Font::Regular, size);
                padded(scripts(sign, script(sub), script(sup), size), space.map(|em| em * size))
            }
            base => scripts(lay_out(base, size), script(sub), script(sup), size),
        },
        Maths::Fraction { parts, has_bar, is_full_size } => {
            let factor = if *is_full_size { 1.0 } else { FRACTION };
            fraction(parts.each_ref().map(|part| smaller(part, factor)), *has_bar, size)
        }
        Maths::Root { radicand, index } => {
            root(lay_out(radicand, size), index.as_deref().map(|own| smaller(own, 0.0)), size)
        }
        Maths::Accent { base, mark } => accent(lay_out(base, size), *mark, size),
    }
}

fn is_primes(maths: &Maths) -> bool {
    maths.to_string().chars().all(|c| ('′'..='‴').contains(&c))
}

fn symbols(text: &str, font: Font, size: f64) -> Block {
    let mut block = Block::default();
    for c in text.chars().filter(|c| !('\u{2061}'..='\u{2064}').contains(c)) {
        let c = if c == '\u{A0}' { ' ' } else { c };
        let [_, bottom, _, top] = font.glyph(c).ink();
        block.push(c, font, size);
        block.ascent = block.ascent.max(top * size);
        block.descent = block.descent.max(-bottom * size);
    }
    block
}

fn padded(inner: Block, [left, right]: [f64; 2]) -> Block {
    let mut block = Block::default();
    block.place(inner, (left, 0.0));
    block.width += right;
    block
}

/// How far the last glyph leans out past the block's right edge.
fn overhang(block: &Block) -> f64 {
    let last = block.runs.last().filter(|run| run.font.is_italic());
    let edge = last.and_then(|run| {
        let glyph = run.font.glyph(run.text.chars().last()?);
        Some(run.at.0 + run.width + (glyph.ink()[2] - glyph.advance()) * run.size)
    });
    edge.map_or(0.0, |edge| (edge - block.width).max(0.0))
}

fn row(parts: &[Maths], size: f64) -> Block {
    let blocks: Vec<Block> = parts.iter().map(|part| lay_out(part, size)).collect();
    let reach = |own: &Block| (own.ascent - AXIS * size).max(own.descent + AXIS * size);
    let tallest = 2.0 * blocks.iter().map(reach).fold(0.0, f64::max);
    let mut row = Block::default();
    for (part, block) in parts.iter().zip(blocks) {
        if matches!(part, Maths::Operator { .. }) {
            row.width += overhang(&row);
        }
        if matches!(part, Maths::Operator { stretches: true, .. }) && tallest > 1.3 * size {
            let factor = 0.9 * tallest / block.height().max(0.5 * size);
            let fence = block.scaled(factor);
            let drop = (fence.ascent - fence.descent) / 2.0 - AXIS * size;
            row.place(fence, (row.width, drop));
        } else {
            join(&mut row, block);
        }
    }
    row
}

/// Appends a block. Letters join the run before them, so that a word can be searched for.
fn join(row: &mut Block, block: Block) {
    match &block.runs[..] {
        [run] if run.at == (0.0, 0.0) && run.width == block.width && block.rules.is_empty() => {
            run.text.chars().for_each(|c| row.push(c, run.font, run.size));
            (row.ascent, row.descent) =
                (row.ascent.max(block.ascent), row.descent.max(block.descent));
        }
        _ => row.append(block),
    }
}

fn scripts(mut base: Block, sub: Option<Block>, sup: Option<Block>, size: f64) -> Block {
    let (x, lean) = (base.width, overhang(&base) + 0.04 * size);
    let mut drop = (0.18 * size).max(base.descent - 0.1 * size);
    let rise = (0.38 * size).max(base.ascent - 0.35 * size);
    let rise = sup.as_ref().map_or(rise, |sup| rise.max(sup.descent + 0.15 * size));
    if let Some((sub, sup)) = sub.as_ref().zip(sup.as_ref()) {
        drop = drop.max(sub.ascent + sup.descent - rise + CLEARANCE * size);
    }
    for (script, at) in [(sub, (x, drop)), (sup, (x + lean, -rise))] {
        script.into_iter().for_each(|script| base.place(script, at));
    }
    base.width += overhang(&base) + 0.04 * size;
    base
}

fn fraction([above, below]: [Block; 2], has_bar: bool, size: f64) -> Block {
    let (width, bar) = (above.width.max(below.width) + 0.2 * size, -AXIS * size);
    let mut block = Block { width, ..Block::default() };
    let rise = bar - CLEARANCE * size - above.descent;
    let drop = bar + CLEARANCE * size + below.ascent.max(0.5 * size);
    for (part, y) in [(above, rise), (below, drop)] {
        let x = (width - part.width) / 2.0;
        block.place(part, (x, y));
    }
    let corners = vec![(0.0, bar), (width, bar)];
    block.rules.extend(has_bar.then_some(Rule { corners, width: RULE * size }));
    padded(block, [0.1 * size; 2])
}

fn root(radicand: Block, index: Option<Block>, size: f64) -> Block {
    let top = -radicand.ascent.max(0.6 * size) - (CLEARANCE + RULE) * size;
    let bottom = radicand.descent + 0.08 * size;
    let hook = bottom - (0.4 * (bottom - top)).min(0.5 * size);
    let mut block = Block { ascent: RULE * size - top, descent: bottom, ..Block::default() };
    if let Some(index) = index {
        let y = hook - CLEARANCE * size - index.descent;
        block.place(index, (0.0, y));
    }
    let x = |em: f64| (block.width - 0.35 * size).max(0.0) + em * size;
    let end = x(0.72) + radicand.width + overhang(&radicand);
    let sign = [(0.05, hook + 0.07 * size), (0.17, hook), (0.34, bottom), (0.6, top)];
    let corners = sign.into_iter().map(|(em, y)| (x(em), y)).chain([(end, top)]).collect();
    let start = x(0.66);
    block.rules.push(Rule { corners, width: RULE * size });
    block.place(radicand, (start, 0.0));
    Block { width: end + 0.08 * size, ..block }
}

fn accent(mut base: Block, mark: char, size: f64) -> Block {
    let is_italic = base.runs.first().is_some_and(|run| run.font.is_italic());
    let lean = if is_italic { 0.12 * base.ascent } else { 0.0 };
    let (y, head) = (-base.ascent - (CLEARANCE + RULE) * size, 0.11 * size);
    let (from, to) = (lean + 0.04 * size, base.width + lean);
    let lines = match mark {
        '¯' | '‾' | '_' | '\u{332}' => vec![vec![(from, y), (to, y)]],
        '\u{20D7}' | '→' => vec![
            vec![(from, y), (to, y)],
            vec![(to - 1.3 * head, y - head), (to, y), (to - 1.3 * head, y + head)],
        ],
        _ => Vec::new(),
    };
    if !lines.is_empty() {
        base.rules.extend(lines.into_iter().map(|corners| Rule { corners, width: RULE * size }));
        return Block { ascent: head - y, ..base };
    }
    let mark = match mark {
        '\u{302}' => 'ˆ',
        '\u{303}' => '˜',
        mark => mark,
    };
    let ([left, bottom, right, _], width) = (Font::Regular.glyph(mark).ink(), base.width);
    let x = (width - (left + right) * size) / 2.0 + lean;
    let y = (bottom - 0.09) * size - base.ascent;
    base.place(symbols(&mark.to_string(), Font::Regular, size), (x, y));
    Block { width, ..base }
}

#[cfg(test)]
mod tests {
    use super::super::Text;

    #[test]
    fn a_root_sign_covers_the_whole_fraction() {
        let block = Text::new(r"$\sqrt{\frac{v_0^2}{2 \mu g}}$").unbroken();
        let sign = &block.rules.iter().find(|rule| rule.corners.len() > 2).unwrap().corners;
        let (foot, start, end) = (sign[2], sign[3], sign[4]);
        assert_eq!(block.runs.iter().map(|run| &*run.text).collect::<String>(), "v022μg");
        for run in &block.runs {
            assert!(start.0 < run.at.0 && run.at.0 + run.width < end.0, "{run:?} is outside");
            assert!(end.1 < run.at.1 - 0.7 * run.size && run.at.1 < foot.1, "{run:?} is outside");
        }
    }
}
