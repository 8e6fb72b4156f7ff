//! The DAWproject that a song came from, whole. An export reads it again and changes only what was edited.

use serde::{Deserialize, Serialize};

use crate::media::Blob;
use crate::{Id, is_default};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DawprojectOrigin {
    /// The name of the DAW that wrote it.
    pub application: String,
    /// All that the archive held, project.xml and metadata.xml included, in its order.
    pub entries: Vec<ArchiveEntry>,
    /// The folder that it was in, if it names files outside itself.
    #[serde(skip_serializing_if = "is_default")]
    pub folder: String,
    /// From the ids that reading project.xml gives to the song's own. Empty after an import; a sync fills it.
    #[serde(skip_serializing_if = "is_default")]
    pub ids: Renaming,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArchiveEntry {
    pub name: String,
    pub blob: Blob,
}

/// Gives ids other ids. One that it does not name stays as it is, so it must name every id that would otherwise clash.
///
/// Collect it from pairs of an old id and a new. Pairs that rise in even steps, as a clip's notes do, are kept as one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Renaming(Vec<Run>);

/// The first old id and its new one, the step from each to the next, and how many there are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Run(u64, u64, u64, i64, u64);

impl Run {
    fn renamed(self, id: u64) -> Option<u64> {
        let Self(from, to, from_step, to_step, count) = self;
        let distance = id.checked_sub(from)?;
        let index = distance / from_step.max(1);
        (index < count && index * from_step == distance)
            .then(|| to.wrapping_add_signed(to_step.wrapping_mul(index.cast_signed())))
    }
}

impl Renaming {
    pub fn apply(&self, id: Id) -> Id {
        let begun = &self.0[..self.0.partition_point(|run| run.0 <= id.0)];
        begun.last().and_then(|run| run.renamed(id.0)).map_or(id, Id)
    }
}

impl FromIterator<(Id, Id)> for Renaming {
    fn from_iter<I: IntoIterator<Item = (Id, Id)>>(pairs: I) -> Self {
        let mut pairs: Vec<(u64, u64)> = pairs.into_iter().filter(|(a, b)| a != b).map(|(a, b)| (a.0, b.0)).collect();
        pairs.sort_unstable();
        pairs.dedup_by_key(|pair| pair.0);
        let mut runs: Vec<Run> = Vec::new();
        for (from, to) in pairs {
            match runs.last_mut() {
                Some(run) if run.4 == 1 => {
                    *run = Run(run.0, run.1, from - run.0, to.wrapping_sub(run.1).cast_signed(), 2)
                }
                Some(run) if Run(run.0, run.1, run.2, run.3, run.4 + 1).renamed(from) == Some(to) => run.4 += 1,
                _ => runs.push(Run(from, to, 1, 0, 1)),
            }
        }
        Self(runs)
    }
}
