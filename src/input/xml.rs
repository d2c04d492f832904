//! XML as a tree in which every element and attribute knows its place.

use std::sync::Arc;

use quick_xml::escape::escape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::{Diagnostic, Result, Span, limits};
use crate::units::count;

/// The elements of one or several files. The first is the root.
#[derive(Clone, Debug, Default)]
pub(crate) struct Document {
    pub elements: Vec<Element>,
}

#[derive(Clone, Debug)]
pub(crate) struct Element {
    pub tag: Arc<str>,
    pub attributes: Vec<Attribute>,
    /// Indices into the document's elements.
    pub children: Vec<usize>,
    /// Its `CDATA`. Other text means nothing in a robot's file.
    data: Option<Arc<str>>,
    /// Of its tag.
    pub span: Span,
    line: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Attribute {
    pub name: Arc<str>,
    pub value: Arc<str>,
    /// Of its value.
    pub span: Span,
}

/// An element in its document.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    document: &'a Document,
    pub index: usize,
}

impl Document {
    /// Adds the elements of the text in `whole`, and gives the indices of the outermost ones.
    pub fn parse(&mut self, text: &str, whole: &Span) -> Result<Vec<usize>> {
        let (mut reader, mut open, mut outermost) =
            (Reader::from_str(text), Vec::new(), Vec::new());
        reader.config_mut().allow_dangling_amp = true;
        let (mut line, mut counted) = (whole.line(), 0);
        loop {
            let from = reader.buffer_position() as usize;
            let event = reader.read_event().map_err(|error| {
                let at = reader.error_position() as usize;
                not_xml(&whole.part_of(text, at..at + 1), error)
            })?;
            match &event {
                Event::Start(tag) | Event::Empty(tag) => {
                    line += text.as_bytes()[counted..from].iter().filter(|&&c| c == b'\n').count();
                    counted = from;
                    let index = self.add(element(tag, (text, whole), line)?, open.len())?;
                    open.last()
                        .map_or(&mut outermost, |&own: &usize| &mut self.elements[own].children)
                        .push(index);
                    open.extend(matches!(event, Event::Start(_)).then_some(index));
                }
                Event::End(_) => drop(open.pop()),
                Event::CData(data) if let Some(&own) = open.last() => {
                    self.elements[own].data = Some(String::from_utf8_lossy(data).into());
                }
                Event::Eof => break,
                _ => {}
            }
        }
        match open.last().map(|&own| &self.elements[own]) {
            Some(Element { tag, span, .. }) => {
                span.refuse(format!("<{tag}> is never closed"), format!("end it with </{tag}>"))
            }
            None => Ok(outermost),
        }
    }

    fn add(&mut self, element: Element, depth: usize) -> Result<usize> {
        let too_much = if self.elements.len() == limits::XML_ELEMENTS {
            format!("a model may have at most {} elements", count(limits::XML_ELEMENTS))
        } else if depth == limits::XML_NESTING {
            format!("elements may nest at most {} deep", limits::XML_NESTING)
        } else {
            self.elements.push(element);
            return Ok(self.elements.len() - 1);
        };
        element.span.refuse(too_much, "simplify the model")
    }

    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    pub fn node(&self, index: usize) -> Node<'_> {
        Node { document: self, index }
    }

    /// Gives an element a last child without attributes, and returns that child's index.
    pub fn add_child(&mut self, parent: usize, tag: &str, span: &Span) -> usize {
        let (tag, span, index) = (tag.into(), span.clone(), self.elements.len());
        let (attributes, children, line) = (Vec::new(), Vec::new(), span.line());
        self.elements.push(Element { tag, attributes, children, data: None, span, line });
        self.elements[parent].children.push(index);
        index
    }

    /// The document as text, without the elements that `omit` picks. Those of the root's own file keep
    /// their lines, so that an engine's messages fit that file.
    pub fn write(&self, omit: impl Fn(&Element) -> bool) -> String {
        let (mut text, mut line, root) = (String::new(), 1, &self.elements[0]);
        let mut pending = vec![(root, true)];
        while let Some((element, opens)) = pending.pop() {
            if !opens {
                text.extend(["</", &element.tag, ">"]);
                continue;
            }
            if Arc::ptr_eq(&element.span.source, &root.span.source) && element.line > line {
                text += &"\n".repeat(element.line - std::mem::replace(&mut line, element.line));
            }
            text.extend(["<", &element.tag]);
            for Attribute { name, value, .. } in &element.attributes {
                text.extend([" ", name, "=\"", &escape(&**value), "\""]);
            }
            if element.children.is_empty() && element.data.is_none() {
                text += "/>";
                continue;
            }
            text += ">";
            text.extend(element.data.iter().flat_map(|data| ["<![CDATA[", data, "]]>"]));
            let children = element.children.iter().rev().map(|&child| &self.elements[child]);
            pending.push((element, false));
            pending.extend(children.filter(|own| !omit(own)).map(|own| (own, true)));
        }
        text + "\n"
    }
}

/// The tag and its attributes are slices of `text`.
fn element(tag: &BytesStart<'_>, (text, whole): (&str, &Span), line: usize) -> Result<Element> {
    let place = |slice: &[u8]| {
        let start = slice.as_ptr().addr() - text.as_ptr().addr();
        whole.part_of(text, start..start + slice.len())
    };
    let word = |slice: &[u8]| Arc::from(String::from_utf8_lossy(slice));
    let (span, mut attributes) = (place(tag.name().into_inner()), Vec::new());
    for attribute in tag.attributes() {
        let attribute = attribute.map_err(|error| not_xml(&span, error))?;
        if attributes.len() == limits::XML_ATTRIBUTES {
            let message = format!("an element may have at most {} attributes", attributes.len());
            return span.refuse(message, "simplify the model");
        }
        let span = place(&attribute.value);
        let value = attribute.normalized_value(XmlVersion::Implicit1_0);
        let value = value.map_err(|error| not_xml(&span, error))?.into();
        attributes.push(Attribute { name: word(attribute.key.into_inner()), value, span });
    }
    let tag = word(tag.name().into_inner());
    Ok(Element { tag, attributes, children: Vec::new(), data: None, span, line })
}

fn not_xml(span: &Span, why: impl std::fmt::Display) -> Diagnostic {
    span.error(format!("this is not well-formed XML: {why}"))
        .hint("each <tag> needs its </tag> or a closing />, and each value straight quotes")
}

impl Element {
    pub fn get(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|own| &*own.name == name)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name).map(|own| &*own.value)
    }

    pub fn need(&self, name: &str) -> Result<&Attribute> {
        self.get(name).ok_or_else(|| {
            self.span
                .error(format!("<{}> needs `{name}`", self.tag))
                .hint(format!("add {name}=\"…\""))
        })
    }

    /// `span` is where the new value stands.
    pub fn set(&mut self, name: &str, value: &str, span: &Span) {
        let new = Attribute { name: name.into(), value: value.into(), span: span.clone() };
        match self.attributes.iter_mut().find(|own| own.name == new.name) {
            Some(old) => *old = new,
            None => self.attributes.push(new),
        }
    }

    /// Such as "<geom> at hand.xml:12".
    pub fn place(&self) -> String {
        format!("<{}> at {}", self.tag, self.file_and_line())
    }

    pub fn file_and_line(&self) -> String {
        let path = &self.span.source.path;
        format!("{}:{}", path.rsplit(['/', '\\']).next().unwrap_or(path), self.line)
    }
}

impl std::ops::Deref for Node<'_> {
    type Target = Element;

    fn deref(&self) -> &Element {
        self.element()
    }
}

impl<'a> Node<'a> {
    pub fn element(self) -> &'a Element {
        &self.document.elements[self.index]
    }

    pub fn children(self) -> impl DoubleEndedIterator<Item = Self> {
        self.element().children.iter().map(move |&index| Self { index, ..self })
    }

    /// Its children with this tag.
    pub fn all(self, tag: &str) -> impl DoubleEndedIterator<Item = Self> {
        self.children().filter(move |child| &*child.tag == tag)
    }

    pub fn child(self, tag: &str) -> Option<Self> {
        self.all(tag).next()
    }

    /// Itself and all below it, in the order of the file, but not what is below an element that
    /// `enters` refuses.
    pub fn walk(self, enters: impl Fn(&Element) -> bool) -> impl Iterator<Item = Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children().rev().filter(|_| enters(&next)));
            Some(next)
        })
    }
}

impl Attribute {
    pub fn numbers(&self) -> Result<Vec<f64>> {
        let number = |word: &str| {
            word.parse().ok().filter(|number: &f64| !number.is_nan()).ok_or_else(|| {
                let hint = match word {
                    _ if word.contains('$') => "expand the file with xacro first",
                    _ if word.contains(',') => "write decimal points, and spaces between numbers",
                    _ => "write numbers such as 0.5 or 1e-3, with spaces between them",
                };
                self.span.error(format!("`{word}` in `{}` is not a number", self.name)).hint(hint)
            })
        };
        self.value.split_whitespace().map(number).collect()
    }

    /// Its numbers in place of the first of these. It needs at least `fewest`, all finite.
    pub fn over<const N: usize>(&self, mut values: [f64; N], fewest: usize) -> Result<[f64; N]> {
        let given = self.numbers()?;
        if !(fewest..=N).contains(&given.len())
            || given.iter().any(|x| x.abs() > limits::XML_NUMBER)
        {
            let wanted = if fewest == N { N.to_string() } else { format!("{fewest} to {N}") };
            let hint = format!("it takes {wanted} of them, each within ±{:e}", limits::XML_NUMBER);
            return self.span.refuse(format!("`{}` cannot be these numbers", self.name), hint);
        }
        values[..given.len()].copy_from_slice(&given);
        Ok(values)
    }

    pub fn exactly<const N: usize>(&self) -> Result<[f64; N]> {
        self.over([0.0; N], N)
    }

    pub fn number(&self) -> Result<f64> {
        Ok(self.exactly::<1>()?[0])
    }

    /// One of a few words, each with its meaning.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        self.span.choose(&format!("value of `{}`,", self.name), self.value.trim(), choices)
    }
}
