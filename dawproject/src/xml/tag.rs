//! The parts of a start tag, with where they lie, so that one attribute can be changed in place.

use std::ops::Range;

pub fn name(tag: &str) -> &str {
    &tag[..tag.bytes().position(|byte| byte <= b' ').unwrap_or(tag.len())]
}

/// A name without its namespace prefix.
pub fn local(name: &str) -> &str {
    name.bytes().position(|byte| byte == b':').map_or(name, |colon| &name[colon + 1..])
}

pub struct Attribute<'a> {
    pub name: &'a str,
    /// Still escaped.
    pub value: &'a str,
    /// From the space before the name to the closing quote.
    pub whole: Range<usize>,
}

pub struct Scanner<'a> {
    tag: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(tag: &'a str) -> Self {
        Self { tag, at: name(tag).len() }
    }

    pub fn is_well_formed(&mut self) -> bool {
        while self.next().is_some() {}
        self.past_space(self.at) == self.tag.len()
    }

    fn past_space(&self, mut at: usize) -> usize {
        let bytes = self.tag.as_bytes();
        while at < bytes.len() && bytes[at] <= b' ' {
            at += 1;
        }
        at
    }
}

impl<'a> Iterator for Scanner<'a> {
    type Item = Attribute<'a>;

    fn next(&mut self) -> Option<Self::Item> {
        let bytes = self.tag.as_bytes();
        let start = self.past_space(self.at);
        let mut name_end = start;
        while name_end < bytes.len() && bytes[name_end] > b' ' && bytes[name_end] != b'=' {
            name_end += 1;
        }
        let equals = self.past_space(name_end);
        let open = self.past_space(equals + 1);
        let (b'=', quote @ (b'"' | b'\'')) = (*bytes.get(equals)?, *bytes.get(open)?) else { return None };
        let mut close = open + 1;
        while close < bytes.len() && bytes[close] != quote {
            close += 1;
        }
        bytes.get(close)?;
        let whole = std::mem::replace(&mut self.at, close + 1)..close + 1;
        Some(Attribute { name: &self.tag[start..name_end], value: &self.tag[open + 1..close], whole })
    }
}
