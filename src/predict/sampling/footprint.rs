//! The lines of memory that one work-group has touched, and how long ago.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::counts::*;

const WORD_BYTES: f64 = 4.0;

/// The words of one line, a bit for each.
pub type Words = u32;

/// A bit for each aligned run of `length` words that has any of `words`, in the place of that run's first word.
fn runs(mut words: Words, length: u32) -> Words {
    (0..length.ilog2()).for_each(|step| words |= words >> (1 << step));
    words & (Words::MAX / (Words::MAX >> (Words::BITS - length)))
}

/// How many runs of `length` words are in `words`, and not in `known`.
fn new_runs(words: Words, known: Words, length: u32) -> f64 {
    f64::from((runs(words, length) & !runs(known, length)).count_ones())
}

struct Line {
    read: Words,
    written: Words,
    stream: u32,
    /// How many lines it stands for, since loops are cut short.
    weight: f32,
    last_used: f64,
}

/// What a group has done with one stream.
#[derive(Clone, Default)]
pub struct Part {
    pub read: Volume,
    pub written: Volume,
    lines: Option<Range<u64>>,
}

/// One request's use of one line.
pub struct Touch {
    pub line: u64,
    pub words: Words,
    pub stream: usize,
    pub kind: Kind,
    pub weight: f64,
}

pub struct Footprint {
    lines: FxHashMap<u64, Line>,
    /// By stream.
    pub parts: Vec<Part>,
    /// By line, the turns that atomics have taken on it.
    pub atomics: FxHashMap<u64, f64>,
    /// How many lines have come into the unit's cache so far.
    pub clock: f64,
    cached_lines: f64,
    /// The least that the cache fetches.
    fetched_words: u32,
}

impl Footprint {
    pub fn new(cached_lines: f64, fetched_bytes: u32) -> Self {
        let (lines, parts, atomics) = Default::default();
        Self { lines, parts, atomics, clock: 0.0, cached_lines, fetched_words: fetched_bytes / WORD_BYTES as u32 }
    }

    #[inline]
    pub fn touch(&mut self, Touch { line: number, words, stream, kind, weight }: Touch, traffic: &mut Traffic) {
        let new =
            Line { read: 0, written: 0, stream: stream as u32, weight: weight as f32, last_used: f64::NEG_INFINITY };
        let line = self.lines.entry(number).or_insert(new);
        let fetched = if kind == Kind::Load { self.fetched_words } else { (SECTOR_BYTES / WORD_BYTES) as u32 };
        let sectors_of = |known| new_runs(words, known, fetched) * f64::from(fetched) * WORD_BYTES / SECTOR_BYTES;
        let (sectors, fresh, distance) =
            (sectors_of(0), sectors_of(line.read | line.written), self.clock - line.last_used);
        traffic.lines += weight;
        traffic.sectors += weight * sectors;
        if kind == Kind::Store {
            traffic.partial_sectors +=
                weight * words.to_le_bytes().iter().filter(|it| !matches!(it, 0 | 255)).count() as f64;
        }
        traffic.fresh_sectors += weight * fresh;
        traffic.fresh_lines += weight * fresh.min(1.0);
        traffic.reused[((distance as u32) | 1).ilog2().min(DISTANCE_BINS as u32 - 1) as usize] +=
            weight * (sectors - fresh);
        self.clock += if distance > self.cached_lines { 1.0 } else { 0.0 };
        line.last_used = self.clock;

        let known = if kind == Kind::Store { &mut line.written } else { &mut line.read };
        if words & !*known == 0 {
            return;
        }
        self.parts.resize(self.parts.len().max(stream + 1), Part::default());
        let part = &mut self.parts[stream];
        let added = |bytes: f64| new_runs(words, *known, (bytes / WORD_BYTES) as u32);
        let bytes = WORD_BYTES * added(WORD_BYTES);
        let volume =
            Volume { bytes, sectors: added(SECTOR_BYTES), blocks: added(BLOCK_BYTES), lines: added(LINE_BYTES) };
        if kind == Kind::Store { &mut part.written } else { &mut part.read }.add(volume, weight);
        if kind == Kind::Atomic {
            part.written.add(volume, weight);
        }
        *known |= words;
        let reach = part.lines.get_or_insert(number..number + 1);
        *reach = reach.start.min(number)..reach.end.max(number + 1);
    }

    /// The addresses from the first to the last that the group touched in a stream.
    pub fn reach(&self, stream: usize) -> Option<Range<u64>> {
        let lines = self.parts.get(stream)?.lines.as_ref()?;
        Some(lines.start * LINE_BYTES as u64..lines.end * LINE_BYTES as u64)
    }

    pub fn forget_lines(&mut self) {
        self.lines = FxHashMap::default();
    }

    /// For each stream, the shares of the words read here that each subset of `others` reads too, as in
    /// [`Stream::shared`].
    pub fn shares(&self, others: [Option<&Self>; 3], streams: usize) -> Vec<[f64; 8]> {
        let mut sums = vec![[0.0; 8]; streams];
        for (number, line) in &self.lines {
            let theirs = others.map(|other| other.and_then(|other| other.lines.get(number)).map_or(0, |it| it.read));
            for (subset, sum) in sums[line.stream as usize].iter_mut().enumerate() {
                let words = (0..3).fold(line.read, |words, axis| {
                    words & if subset >> axis & 1 == 1 { theirs[axis] } else { !theirs[axis] }
                });
                *sum += f64::from(line.weight) * f64::from(words.count_ones());
            }
        }
        sums.iter().map(|sums| sums.map(|sum| sum / sums.iter().sum::<f64>().max(1.0))).collect()
    }
}
