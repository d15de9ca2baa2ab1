//! The reports of a crowd, stored so that a million of them cost next to nothing.

use crate::Step;
use crate::math::Vector;

/// The reports of a crowd's step. Most are empty, so only the others are stored.
#[derive(Clone, Debug, Default)]
pub struct Steps {
    pub(super) len: usize,
    /// In order of their characters, as the threads have left them. None is empty.
    pub(super) runs: Vec<Run>,
}

/// The reports of some characters that follow each other.
#[derive(Clone, Debug, Default)]
pub(super) struct Run {
    /// Each report that is not empty, by its character's index.
    entries: Vec<(usize, Entry)>,
    detailed: Vec<Step>,
}

#[derive(Clone, Copy, Debug)]
enum Entry {
    /// All that can happen on terrain alone.
    Brief { jumped: bool, landed: Option<f32>, blocked: Option<Vector> },
    /// An index into `detailed`.
    Detailed(usize),
}

impl Run {
    #[inline(always)]
    pub fn record(&mut self, index: usize, step: Step) {
        let Step { jumped, landed, blocked, .. } = step;
        if step.has_details() {
            self.entries.push((index, Entry::Detailed(self.detailed.len())));
            self.detailed.push(step);
        } else if jumped || landed.is_some() || blocked.is_some() {
            self.entries.push((index, Entry::Brief { jumped, landed, blocked }));
        }
    }

    pub fn into_non_empty(self) -> Option<Self> {
        (!self.entries.is_empty()).then_some(self)
    }

    fn expand(&self, entry: Entry) -> Step {
        match entry {
            Entry::Brief { jumped, landed, blocked } => {
                Step { jumped, landed, blocked, ..Step::default() }
            }
            Entry::Detailed(index) => self.detailed[index].clone(),
        }
    }
}

impl Steps {
    /// The report of one character, or `None` if the crowd has none of this index.
    pub fn get(&self, index: usize) -> Option<Step> {
        let find = || {
            let run =
                self.runs[..self.runs.partition_point(|run| run.entries[0].0 <= index)].last()?;
            let entry_index = run.entries.binary_search_by_key(&index, |entry| entry.0).ok()?;
            Some(run.expand(run.entries[entry_index].1))
        };
        (index < self.len).then(|| find().unwrap_or_default())
    }

    /// The index and report of each character to which something happened, in order.
    pub fn eventful(&self) -> impl Iterator<Item = (usize, Step)> {
        self.runs
            .iter()
            .flat_map(|run| run.entries.iter().map(|&(index, entry)| (index, run.expand(entry))))
    }
}
