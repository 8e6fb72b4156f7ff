//! Changes a document, and writes it out.

use super::{Document, Edit, Element, Node, escape, tag};

/// Names with their values. One with no value is to be absent.
pub type Attributes = Vec<(&'static str, Option<String>)>;

/// How the source breaks and indents its lines. Both are empty if it does not.
struct Layout<'a> {
    newline: &'a str,
    indent: &'a str,
}

impl Layout<'_> {
    fn break_line(&self, depth: usize, out: &mut String) {
        *out += self.newline;
        (0..depth).for_each(|_| *out += self.indent);
    }
}

impl Document {
    fn touch(&mut self, node: Node) -> &mut Edit {
        let mut next = Some(node);
        while let Some(untouched) = next.filter(|&next| !self.is_edited(next)) {
            self.edits.push(Edit::default());
            self.elements[untouched.0 as usize].edit = self.edits.len() as u32;
            next = self.parent(untouched);
        }
        let index = self.element(node).edit as usize - 1;
        &mut self.edits[index]
    }

    pub fn is_edited(&self, node: Node) -> bool {
        self.element(node).edit != 0
    }

    /// A new last child of `parent`.
    pub fn add(&mut self, parent: Node, name: &str) -> Node {
        let node = Node(self.elements.len() as u32);
        self.edits.push(Edit { tag: Some(name.to_owned()), children: Some(Vec::new()) });
        self.elements.push(Element { parent: parent.0, edit: self.edits.len() as u32, ..Element::default() });
        self.list(parent).push((node, 0));
        node
    }

    /// As [`Self::add`], with the name and attributes that `like` has in the source.
    pub fn add_like(&mut self, parent: Node, like: Node) -> Node {
        let tag = self.source_tag(like).to_owned();
        self.add(parent, &tag)
    }

    fn list(&mut self, parent: Node) -> &mut Vec<(Node, u32)> {
        let is_listed = self.edit(parent).is_some_and(|edit| edit.children.is_some());
        let source =
            if is_listed { Vec::new() } else { self.source_children(parent).map(|child| (child, 0)).collect() };
        self.touch(parent).children.get_or_insert(source)
    }

    pub fn remove(&mut self, node: Node) {
        self.elements[node.0 as usize].moves += 1;
        self.touch(Node(self.element(node).parent));
    }

    /// Moves `node`, from wherever it is or was, to the end of `parent`.
    pub fn append(&mut self, parent: Node, node: Node) {
        self.remove(node);
        self.elements[node.0 as usize].parent = parent.0;
        let moves = self.element(node).moves;
        self.list(parent).push((node, moves));
    }

    /// Puts `nodes` in `parent` in this order, after its other children, unless they are in it in this order already.
    pub fn arrange(&mut self, parent: Node, nodes: &[Node]) {
        let mut wanted = nodes.iter().peekable();
        for child in self.children(parent) {
            wanted.next_if_eq(&&child);
        }
        if wanted.peek().is_some() {
            nodes.iter().for_each(|&node| self.append(parent, node));
        }
    }

    /// Moves the last child of `parent` to just before `sibling`.
    pub fn move_last_before(&mut self, parent: Node, sibling: Node) {
        let list = self.list(parent);
        if let Some(index) = list.iter().rposition(|&(child, _)| child == sibling) {
            list[index..].rotate_right(1);
        }
    }

    pub fn set(&mut self, node: Node, name: &str, value: &str) {
        self.put(node, name, Some(value));
    }

    /// Sets an attribute or, with no value, removes it.
    pub fn put(&mut self, node: Node, name: &str, value: Option<&str>) {
        let tag = self.tag(node);
        let found = tag::Scanner::new(tag).find(|found| found.name == name);
        if found.as_ref().map(|found| super::text::attribute(found.value)).as_deref() == value {
            return;
        }
        let end = tag.trim_end().len();
        let range = found.map_or(end..end, |found| found.whole);
        let old = &tag[range.clone()];
        let space = if old.is_empty() { " " } else { &old[..old.len() - old.trim_start().len()] };
        let new = value.map(|value| [space, name, "=\"", &escape(value), "\""].concat()).unwrap_or_default();
        let tag = [&tag[..range.start], &new, &tag[range.end..]].concat();
        self.touch(node).tag = Some(tag);
    }

    /// Puts those of `new` that differ from their like in `old`, so that the others keep the source's text.
    pub fn update(&mut self, node: Node, old: Option<Attributes>, new: Attributes) {
        for attribute in new {
            if old.as_ref().is_none_or(|old| !old.contains(&attribute)) {
                self.put(node, attribute.0, attribute.1.as_deref());
            }
        }
    }

    pub fn to_text(&self) -> String {
        let first = self.source_children(Self::ROOT).next().map(|child| self.element(child));
        let lead = first.map_or("", |first| self.slice(first.lead, first.start));
        let layout = match lead.rsplit_once('\n').filter(|(_, indent)| indent.trim().is_empty()) {
            Some((before, indent)) => Layout { newline: if before.ends_with('\r') { "\r\n" } else { "\n" }, indent },
            None => Layout { newline: "", indent: "" },
        };
        let root = self.element(Self::ROOT);
        let mut out = String::with_capacity(self.text.len());
        out += self.slice(0, root.start);
        self.write(Self::ROOT, 0, &layout, &mut out);
        out + &self.text[root.end as usize..]
    }

    fn write(&self, node: Node, depth: usize, layout: &Layout, out: &mut String) {
        let element = self.element(node);
        if !self.is_edited(node) {
            return *out += self.slice(element.start, element.end);
        }
        let (tag, is_empty) = (self.tag(node), self.children(node).next().is_none());
        if is_empty && element.inner == element.end {
            return out.extend(["<", tag, "/>"]);
        }
        out.extend(["<", tag, ">"]);
        for child in self.children(node) {
            match self.element(child) {
                Element { start: 0, .. } => layout.break_line(depth + 1, out),
                source => *out += self.slice(source.lead, source.start),
            }
            self.write(child, depth + 1, layout, out);
        }
        let last = self.source_children(node).last().map_or(element.inner, |last| self.element(last).end);
        match self.slice(last, element.close) {
            "" if !is_empty && last == element.inner => layout.break_line(depth, out),
            tail => *out += tail,
        }
        out.extend(["</", tag::name(tag), ">"]);
    }
}
