//! The last write to each byte of local and global memory.

use std::ops::Range;

use clscope::backend::MemoryId;
use clscope::backend::simulator::stepper::{LOCAL, Lane, Memory, PRIVATE, Stepper};
use clscope::compiler::source::Span;
use rustc_hash::FxHashMap;

pub const PAGE_BYTES: usize = 256;
const WORD_BYTES: usize = 4;
/// About 130 MB of records, for 16 MiB of words. Further pages have none.
const MAX_PAGES: usize = 1 << 16;

/// A memory, by a name that holds in all dispatches. `None` is the observed group's local memory.
pub type Home = Option<MemoryId>;

/// `None` for a store that is private or constant.
pub fn home_of(memory: &Memory, store: usize) -> Option<Home> {
    if store == LOCAL { Some(None) } else { memory.buffers().find(|it| it.0 == store).map(|(_, id)| Some(id)) }
}

#[derive(Clone, Copy, Default)]
pub struct Writer {
    pub group: u64,
    pub lane: Lane,
    pub dispatch: u16,
    /// The start and end of the access's span. No span starts at 0, so that marks a byte with no writer.
    span: [u32; 2],
    /// Greater for a later write.
    order: u64,
}

impl Writer {
    pub fn span(&self) -> Span {
        Span { start: self.span[0], end: self.span[1], expansion: 0 }
    }
}

/// A record for each word, until a write covers only a part of one. From then on, for each byte.
pub type Page = Vec<Writer>;

/// Which writes of the unobserved groups are recorded.
#[derive(Clone)]
pub enum Watch {
    Everything,
    Only(MemoryId, Range<usize>),
    /// They run at full speed.
    Nothing,
}

#[derive(Clone)]
pub struct Writers {
    pub watch: Watch,
    /// Whether every watched write since the launch began has been recorded.
    pub is_complete: bool,
    pages: FxHashMap<(Home, usize), Page>,
    /// The writes so far. It is not turned back with the rest, since only its order matters.
    count: u64,
}

impl Writers {
    pub fn new(watch: Watch) -> Self {
        Self { watch, is_complete: true, pages: FxHashMap::default(), count: 0 }
    }

    /// Groups have run unwatched, and may have written anything.
    pub fn forget(&mut self) {
        (self.pages, self.is_complete) = (FxHashMap::default(), false);
    }

    pub fn forget_local(&mut self) {
        self.pages.retain(|(home, _), _| home.is_some());
    }

    /// Records the writes that the stepper's next step makes outside private memory, if `is_wanted` says so. That is called
    /// with each write's store and bytes, before they change.
    pub fn record(
        &mut self,
        stepper: &Stepper,
        dispatch: usize,
        mut is_wanted: impl FnMut(&Self, usize, Home, &Range<usize>) -> bool,
    ) {
        let (mut last_home, mut span) = ((PRIVATE, None), None);
        stepper.visit_accesses(|target, length| {
            if last_home.0 != target.store {
                last_home = (target.store, home_of(stepper.memory(), target.store));
            }
            let bytes = target.at..target.at + length;
            if let Some(home) = last_home.1.filter(|&home| is_wanted(self, target.store, home, &bytes)) {
                let span = *span.get_or_insert_with(|| stepper.span());
                self.count += 1;
                let (group, lane, span) = (stepper.group().index, target.lane, [span.start.max(1), span.end]);
                self.set(home, bytes, Writer { group, lane, dispatch: dispatch as u16, span, order: self.count });
            }
        });
    }

    pub fn is_watching(&self, home: Home, bytes: &Range<usize>) -> bool {
        match &self.watch {
            Watch::Everything => home.is_some(),
            Watch::Only(memory, watched) => home == Some(*memory) && overlap(watched, bytes),
            Watch::Nothing => false,
        }
    }

    fn set(&mut self, home: Home, bytes: Range<usize>, writer: Writer) {
        for (number, part) in pages_of(&bytes) {
            if self.pages.len() >= MAX_PAGES && home.is_some() && !self.pages.contains_key(&(home, number)) {
                self.is_complete = false;
                continue;
            }
            let page =
                self.pages.entry((home, number)).or_insert_with(|| vec![Writer::default(); PAGE_BYTES / WORD_BYTES]);
            if page.len() < PAGE_BYTES && !(part.start | part.end).is_multiple_of(WORD_BYTES) {
                *page = page.iter().flat_map(|&word| [word; WORD_BYTES]).collect();
            }
            let unit = PAGE_BYTES / page.len();
            page[part.start / unit..part.end / unit].fill(writer);
        }
    }

    /// The last write to any of these bytes.
    pub fn last(&self, home: Home, bytes: &Range<usize>) -> Option<Writer> {
        let records = pages_of(bytes).filter_map(|(number, part)| {
            let page = self.pages.get(&(home, number))?;
            let unit = PAGE_BYTES / page.len();
            Some(&page[part.start / unit..part.end.div_ceil(unit)])
        });
        records.flatten().filter(|writer| writer.span[0] != 0).max_by_key(|writer| writer.order).copied()
    }

    pub fn page(&self, home: Home, number: usize) -> Option<&Page> {
        self.pages.get(&(home, number))
    }

    pub fn put_back(&mut self, home: Home, number: usize, page: Option<Page>) {
        match page {
            Some(page) => self.pages.insert((home, number), page),
            None => self.pages.remove(&(home, number)),
        };
    }
}

pub fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

/// The pages that hold some bytes, each with the part of it that they take.
pub fn pages_of(bytes: &Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> + use<> {
    let Range { start, end } = *bytes;
    (start / PAGE_BYTES..end.div_ceil(PAGE_BYTES)).map(move |number| {
        let first = number * PAGE_BYTES;
        (number, start.saturating_sub(first)..(end - first).min(PAGE_BYTES))
    })
}
