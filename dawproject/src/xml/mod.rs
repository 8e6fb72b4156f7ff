//! An XML document that keeps its source text, so that whatever is not edited is written back as it was.

mod edit;
mod parse;
mod survey;
mod tag;
mod text;

use std::borrow::Cow;

pub use edit::Attributes;
pub use survey::survey;
pub use text::escape;

/// An element. Those of the source are numbered in document order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(pub u32);

/// Offsets into the text, which are all zero for an element that an edit made.
#[derive(Clone, Copy, Default)]
struct Element {
    /// Where the space and comments before it begin.
    lead: u32,
    start: u32,
    /// The end of its start tag.
    inner: u32,
    /// The start of its end tag, or `end` if it has none.
    close: u32,
    end: u32,
    /// Still its last parent once it is removed.
    parent: u32,
    /// The number that follows those of its descendants.
    after: u32,
    /// How often it has been moved or removed. A parent's list holds it only under its present count.
    moves: u32,
    /// One more than its index in `edits`, if it or anything in it was edited.
    edit: u32,
}

#[derive(Default)]
struct Edit {
    tag: Option<String>,
    children: Option<Vec<(Node, u32)>>,
}

pub struct Document {
    text: String,
    elements: Vec<Element>,
    edits: Vec<Edit>,
}

/// What an abstract element can stand for, through `xsi:type`.
const CONCRETE: &str = "Lanes Notes Clips ClipSlot Markers Warps Audio Video Points RealPoint EnumPoint BoolPoint \
    IntegerPoint TimeSignaturePoint RealParameter BoolParameter IntegerParameter EnumParameter Vst2Plugin Vst3Plugin \
    ClapPlugin AuPlugin BuiltinDevice Equalizer Compressor NoiseGate Limiter";

impl Document {
    pub const ROOT: Node = Node(0);

    fn element(&self, node: Node) -> &Element {
        &self.elements[node.0 as usize]
    }

    fn edit(&self, node: Node) -> Option<&Edit> {
        self.edits.get((self.element(node).edit as usize).checked_sub(1)?)
    }

    fn slice(&self, start: u32, end: u32) -> &str {
        &self.text[start as usize..end as usize]
    }

    /// Its name and attributes, without the brackets.
    fn tag(&self, node: Node) -> &str {
        self.edit(node).and_then(|edit| edit.tag.as_deref()).unwrap_or_else(|| self.source_tag(node))
    }

    fn source_tag(&self, node: Node) -> &str {
        let element = self.element(node);
        self.slice(element.start + 1, element.inner - if element.inner == element.end { 2 } else { 1 })
    }

    pub fn len(&self) -> usize {
        self.elements.len()
    }

    /// What kind of element it is, whichever way the schema lets that be spelled.
    pub fn name(&self, node: Node) -> &str {
        match tag::local(tag::name(self.tag(node))) {
            "markers" => "Markers",
            name @ ("Timeline" | "Point" | "parameter" | "Device") => {
                let kind = self.attribute(node, "xsi:type").unwrap_or_default();
                CONCRETE.split(' ').find(|known| known.eq_ignore_ascii_case(tag::local(&kind))).unwrap_or(name)
            }
            name => name,
        }
    }

    pub fn attribute(&self, node: Node, name: &str) -> Option<Cow<'_, str>> {
        tag::Scanner::new(self.tag(node)).find(|found| found.name == name).map(|found| text::attribute(found.value))
    }

    /// Several attributes, in one pass over the tag.
    pub fn attributes<const N: usize>(&self, node: Node, names: [&str; N]) -> [Option<Cow<'_, str>>; N] {
        let mut values = [const { None }; N];
        for found in tag::Scanner::new(self.tag(node)) {
            if let Some(index) = names.iter().position(|name| *name == found.name) {
                values[index].get_or_insert_with(|| text::attribute(found.value));
            }
        }
        values
    }

    /// An attribute's text, which is empty if it is absent.
    pub fn string(&self, node: Node, name: &str) -> String {
        self.attribute(node, name).unwrap_or_default().into_owned()
    }

    /// An attribute that is a keyword or an id, for which space means nothing.
    pub fn token(&self, node: Node, name: &str) -> Option<String> {
        self.attribute(node, name).map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
    }

    /// The character data of a source element.
    pub fn content(&self, node: Node) -> String {
        let element = self.element(node);
        text::content(self.slice(element.inner, element.close))
    }

    pub fn parent(&self, node: Node) -> Option<Node> {
        (node != Self::ROOT).then(|| Node(self.element(node).parent))
    }

    /// `node`, its parent, and so on.
    pub fn lineage(&self, node: Node) -> impl Iterator<Item = Node> {
        std::iter::successors(Some(node), |&node| self.parent(node))
    }

    fn source_children(&self, node: Node) -> impl Iterator<Item = Node> {
        let within = move |child: u32| (child < self.element(node).after).then_some(Node(child));
        std::iter::successors(within(node.0 + 1), move |&child| within(self.element(child).after))
    }

    pub fn children(&self, node: Node) -> impl Iterator<Item = Node> {
        let listed = self.edit(node).and_then(|edit| edit.children.as_ref());
        let source = listed.is_none().then(|| self.source_children(node)).into_iter().flatten();
        let all = source.map(|child| (child, 0)).chain(listed.into_iter().flatten().copied());
        all.filter(|&(child, moves)| self.element(child).moves == moves).map(|(child, _)| child)
    }

    pub fn children_named(&self, node: Node, name: &str) -> impl Iterator<Item = Node> {
        self.children(node).filter(move |&child| self.name(child) == name)
    }

    pub fn child(&self, node: Node, name: &str) -> Option<Node> {
        self.children_named(node, name).next()
    }

    /// `node` and all that the source has in it, in order.
    pub fn subtree(&self, node: Node) -> impl Iterator<Item = Node> + use<> {
        (node.0..self.element(node).after).map(Node)
    }

    pub fn line(&self, node: Node) -> usize {
        parse::line_at(&self.text, self.element(node).start as usize)
    }
}
