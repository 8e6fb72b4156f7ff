//! Mends what refers to a removed element, in the parts of the document that the song does not hold.

use std::collections::HashSet;

use super::Writer;
use crate::xml::{Document, Node};

impl Writer<'_> {
    pub(super) fn tidy(&mut self) {
        // Mending can remove or bring back more that is referred to.
        while self.document.is_edited(Document::ROOT) && self.mend() {}
    }

    /// Gives whether there was anything to mend.
    fn mend(&mut self) -> bool {
        let (mut live, mut waiting) = (Vec::new(), vec![Document::ROOT]);
        while let Some(node) = waiting.pop() {
            live.push(node);
            if self.document.name(node) != "Notes" && !self.is_lane(node) {
                waiting.extend(self.document.children(node));
            }
        }
        let mut is_live: HashSet<Node> = live.iter().copied().collect();
        let mut is_mended = false;
        for node in live {
            let attribute = match self.document.name(node) {
                "Clip" => "reference",
                "Channel" | "Send" => "destination",
                _ => "track",
            };
            let aim = self.is_lane(node).then(|| self.document.child(node, "Target")).flatten();
            for (holder, attribute) in [(node, attribute)].into_iter().chain(aim.map(|aim| (aim, "parameter"))) {
                // What led nowhere in the source is left as it was.
                let named = self.document.token(holder, attribute).and_then(|id| self.places.named.get(&id));
                let Some(&[lost, ..]) =
                    named.filter(|named| !named.iter().any(|named| is_live.contains(named))).map(Vec::as_slice)
                else {
                    continue;
                };
                is_mended = true;
                if attribute == "reference" && self.document.name(lost) != "Clip" {
                    self.document.put(node, attribute, None);
                    self.move_content(lost, node);
                    // What came back with it may be referred to as well.
                    is_live.extend(self.document.subtree(lost));
                } else if self.stands_alone(node, attribute) {
                    self.document.put(node, attribute, None);
                } else {
                    self.remove_timeline(node);
                }
            }
        }
        is_mended
    }

    fn is_lane(&self, node: Node) -> bool {
        matches!(self.document.name(node), "Points" | "TempoAutomation" | "TimeSignatureAutomation")
    }

    /// Whether `node` is still wanted without what its `attribute` named.
    fn stands_alone(&self, node: Node, attribute: &str) -> bool {
        let document = &*self.document;
        let is_in_clip = || document.lineage(node).any(|outer| document.name(outer) == "Clip");
        let holds_others = || {
            let is_others = |inner| {
                let named = document.token(inner, "track").and_then(|id| self.places.named.get(&id));
                named.is_some_and(|named| self.tracks.values().any(|track| named.contains(track)))
            };
            document.name(node) == "Lanes"
                && document.subtree(node).any(|inner| is_others(inner) || self.is_still_played(inner))
        };
        match attribute {
            "parameter" => false,
            "track" => is_in_clip() || self.is_still_played(node) || holds_others(),
            _ => document.name(node) != "Send",
        }
    }

    /// Whether `node` is a lane or a list of markers that counts for the song, whichever track it lies on.
    fn is_still_played(&self, node: Node) -> bool {
        let document = &*self.document;
        let automates_survivor = || {
            let named = self.places.named.get(&document.token(document.child(node, "Target")?, "parameter")?)?;
            self.parameters.values().find(|(parameter, _)| named.contains(parameter))
        };
        document.name(node) == "Markers"
            || [self.places.tempo_lane, self.places.meter_lane].contains(&Some(node))
            || (document.name(node) == "Points" && automates_survivor().is_some())
    }

    fn remove_timeline(&mut self, node: Node) {
        self.document.remove(node);
        // These must hold something.
        if let Some(parent) =
            self.document.parent(node).filter(|&parent| matches!(self.document.name(parent), "Scene" | "Warps"))
        {
            self.document.remove(parent);
        }
    }
}
