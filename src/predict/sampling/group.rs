//! Runs one work-group, and counts what passes each probe.

use super::footprint::Footprint;
use super::requests::{self, Piece, Request};
use super::skipping::{Assumption, Progress};
use super::{Doubts, Hardware};
use crate::code::{Code, Element, Guard, Probe, Site};
use crate::counts::*;
use clscope_backend::simulator::sample::{Pointee, Sampler, Stop, address_of, by_sub_group};
use clscope_backend::{Failure, FailureKind, MemoryId, NdRange};
use clscope_base::sort::sort;
use clscope_compiler::diagnostic::Diagnostic;
use clscope_compiler::ir::AddressSpace;

/// The steps that one group may take, which is about a second's worth.
pub const MAX_GROUP_STEPS: u64 = 200_000_000;
/// Touching a line takes as long as this many steps.
const STEPS_PER_TOUCH: u64 = 12;
const WIDEST_ALIGNMENT: u64 = 16;

/// What one group has done.
pub struct Tally {
    /// By segment: its passes, waves and lanes.
    segments: Vec<[f64; 3]>,
    /// By site.
    traffic: Vec<Traffic>,
    pub footprint: Footprint,
    /// Its instructions and its turns at memory, as a rough measure to compare groups by.
    pub work: f64,
}

impl Tally {
    pub fn add_to(&self, counts: &mut Counts, weight: f64) {
        for (sum, [passes, waves, lanes]) in counts.segments.iter_mut().zip(&self.segments) {
            (sum.passes, sum.waves, sum.lanes) =
                (sum.passes + weight * passes, sum.waves + weight * waves, sum.lanes + weight * lanes);
        }
        counts.accesses.iter_mut().zip(&self.traffic).for_each(|(sum, traffic)| sum.traffic.add(traffic, weight));
        for (index, (sum, part)) in counts.streams.iter_mut().zip(&self.footprint.parts).enumerate() {
            sum.read.add(part.read, weight);
            sum.written.add(part.written, weight);
            sum.span += weight * self.footprint.reach(index).map_or(0.0, |reach| (reach.end - reach.start) as f64);
        }
    }
}

/// The memory behind a [`Stream`].
pub struct Store {
    index: usize,
    pub memory: Option<MemoryId>,
    pub bytes: u64,
}

/// A site's elements, and the pieces that they last made.
struct Joined {
    elements: Vec<Element>,
    pieces: Vec<Piece>,
    /// What those were made for: the power of two that the addresses agreed up to, and their remainder.
    alignment: Option<(u64, u64)>,
}

pub struct Runner<'a> {
    code: &'a Code,
    sampler: Sampler<'a>,
    range: NdRange,
    hardware: Hardware<'a>,
    joined: Vec<Joined>,
    loops: Vec<Progress>,
    /// By the number of loops around it, how many times the running code counts.
    weights: Vec<f64>,
    /// The work-items that the probe counts.
    lanes: Vec<u16>,
    addresses: Vec<u64>,
    /// By site, with the route and the stream that it was seen to take.
    pub accesses: Vec<Access>,
    pub streams: Vec<Store>,
    pub doubts: Doubts,
}

impl<'a> Runner<'a> {
    pub fn new(code: &'a Code, sampler: Sampler<'a>, range: NdRange, hardware: Hardware<'a>) -> Self {
        let joined = |site: &Site| {
            let mut elements = site.elements.clone();
            sort(&mut elements);
            elements.dedup_by(|later, kept| {
                let is_same = later.offset == kept.offset;
                *kept = if is_same { Element { align: later.align.max(kept.align), ..*later } } else { *kept };
                is_same
            });
            Joined { elements, pieces: Vec::new(), alignment: None }
        };
        Self {
            code,
            sampler,
            range,
            hardware,
            joined: code.sites.iter().map(joined).collect(),
            loops: code.loops.iter().map(|_| Progress::default()).collect(),
            weights: vec![1.0; code.loops.len() + 1],
            lanes: Vec::new(),
            addresses: Vec::new(),
            accesses: code.sites.iter().map(|site| site.access.clone()).collect(),
            streams: Vec::new(),
            doubts: Doubts::default(),
        }
    }

    pub fn steps(&self) -> u64 {
        self.sampler.steps
    }

    pub fn run(&mut self, [x, y, z]: [u64; 3]) -> Result<Tally, Failure> {
        let (code, [across, down, _]) = (self.code, self.range.groups());
        let mut tally = Tally {
            segments: vec![[0.0; 3]; code.segments.len()],
            traffic: vec![Traffic::default(); code.sites.len()],
            footprint: Footprint::new(self.hardware.cached_lines, self.hardware.architecture.fetched_bytes),
            work: 0.0,
        };
        self.sampler.start_group(x + across * (y + down * z));
        let limit = self.sampler.steps + MAX_GROUP_STEPS;
        loop {
            match self.sampler.run(limit) {
                Stop::Probe(probe) => self.probe(&code.probes[probe as usize], &mut tally),
                Stop::GroupEnded => break,
                Stop::OutOfSteps => return Err(self.too_long()),
            }
        }
        let instructions = |segment: &Segment| segment.rows.iter().flat_map(|row| row.work).sum::<f64>();
        tally.work = code
            .segments
            .iter()
            .zip(&tally.segments)
            .map(|(segment, [_, waves, _])| waves * instructions(segment))
            .sum();
        tally.work += tally.traffic.iter().map(|it| it.requests + it.turns + it.sectors).sum::<f64>();
        Ok(tally)
    }

    fn too_long(&self) -> Failure {
        let busiest = self.code.loops.iter().zip(&self.loops).max_by_key(|(_, progress)| progress.iterations());
        let message =
            format!("no time can be predicted, because a work-group was still running after {MAX_GROUP_STEPS} steps");
        let hint = "a loop is cut short only if a counter with a fixed step ends it, and other work-groups do not run \
                    meanwhile; give it such a bound, or predict a smaller launch";
        let error = Diagnostic::error(busiest.map_or(self.code.rows[0], |(it, _)| it.span), message).with_hint(hint);
        Failure::at(FailureKind::Resources, error)
    }

    fn probe(&mut self, &(ref probe, depth): &(Probe, usize), tally: &mut Tally) {
        let (weight, loops, wave_size) = (self.weights[depth], &self.code.loops, self.hardware.wave_size as u32);
        match *probe {
            Probe::Segment { index, guard } => {
                self.choose_lanes(guard, 0);
                let waves = by_sub_group(&self.lanes, wave_size, |&lane| lane).count();
                let counts = [waves.min(1), waves, self.lanes.len()];
                tally.segments[index].iter_mut().zip(counts).for_each(|(sum, count)| *sum += weight * count as f64);
            }
            Probe::Access { site, guard } => {
                self.choose_lanes(guard, if self.code.sites[site].texels.is_some() { 5 } else { 1 });
                let lanes = std::mem::take(&mut self.lanes);
                by_sub_group(&lanes, wave_size, |&lane| lane).for_each(|wave| self.access(site, wave, weight, tally));
                self.lanes = lanes;
            }
            Probe::Enter(index) => {
                self.loops[index].enter(&loops[index], &self.sampler, self.range.group_size() as usize)
            }
            Probe::Test { of_loop, index } => self.loops[of_loop].test(&loops[of_loop], index, &self.sampler),
            Probe::Iterate(index) => {
                let own = self.loops[index].iterate(&loops[index], &self.sampler, &mut tally.footprint.clock);
                self.weights[depth] = self.weights[depth - 1] * own;
                match self.loops[index].assumption.take() {
                    Some(Assumption::ReachesBound(seen)) => {
                        self.doubts.unfinished_loops.push((loops[index].span, seen))
                    }
                    Some(Assumption::StateIsUnimportant) => self.doubts.has_stale_state = true,
                    None => {}
                }
            }
        }
    }

    /// `position` is that of the guard's condition among the probe's operands.
    fn choose_lanes(&mut self, guard: Guard, position: usize) {
        self.lanes.clear();
        self.lanes.extend_from_slice(self.sampler.active());
        if let Some(wanted) = guard {
            let conditions = self.sampler.operand(position);
            self.lanes.retain(|&lane| (conditions[usize::from(lane)].get() != 0) == wanted);
        }
    }

    fn access(&mut self, index: usize, wave: &[u16], weight: f64, tally: &mut Tally) {
        let (site, sampler, hardware) = (&self.code.sites[index], &self.sampler, self.hardware);
        let operand = |position: usize, lane: u16| sampler.operand(position)[usize::from(lane)].get();
        let pointee = sampler.pointee(operand(0, wave[0]));
        let (joined, traffic) = (&mut self.joined[index], &mut tally.traffic[index]);
        self.addresses.clear();
        if let Some((texels, image)) = site.texels.zip(pointee.image) {
            let offset =
                |lane| requests::texel_offset(&image, texels, [1, 2, 3, 4].map(|position| operand(position, lane)));
            self.addresses.extend(wave.iter().map(|&lane| pointee.addresses.start + offset(lane)));
            joined.pieces = vec![(0, image.pixel_bytes.max(1))];
            let turns = weight * requests::texture_turns(&image, operand(4, wave[0]));
            (traffic.turns, traffic.ideal_turns) = (traffic.turns + turns, traffic.ideal_turns + turns);
        } else {
            let pointers = sampler.operand(0);
            self.addresses.extend(wave.iter().map(|&lane| address_of(pointers[usize::from(lane)].get())));
            joined.join(site.access.kind, pointee.space, &self.addresses, hardware);
            let is_outside = |&lane: &u16| {
                let pointer = pointers[usize::from(lane)].get();
                !sampler.pointee(pointer).addresses.contains(&address_of(pointer))
            };
            if self.doubts.out_of_bounds.is_none() && [wave[0], wave[wave.len() - 1]].iter().any(is_outside) {
                self.doubts.out_of_bounds = Some(self.code.rows[site.access.row]);
            }
        }
        if joined.pieces.is_empty() {
            return;
        }
        let mut request =
            Request { site, pieces: &joined.pieces, addresses: &mut self.addresses, weight, hardware, traffic };
        let access = &mut self.accesses[index];
        self.sampler.steps += 2 * wave.len() as u64;
        match pointee.space {
            AddressSpace::Local => {
                access.route = Route::Local;
                request.banked();
            }
            AddressSpace::Private => {
                access.route = Route::Scratch;
                request.by_distinct_addresses(true);
            }
            AddressSpace::Constant if hardware.architecture.constant_cycles > 0.0 => {
                access.route = Route::Constant;
                request.by_distinct_addresses(false);
            }
            _ => {
                let stream = stream_of(&mut self.streams, &pointee);
                (access.route, access.stream) =
                    (if site.texels.is_some() { Route::Texture } else { access.route }, Some(stream));
                self.sampler.steps += STEPS_PER_TOUCH * request.global(stream, &mut tally.footprint);
            }
        }
    }
}

impl Joined {
    /// A compiler knows how local arrays and their indices are aligned, and of global memory only what the types say.
    fn join(&mut self, kind: Kind, space: AddressSpace, addresses: &[u64], hardware: Hardware) {
        let is_local = space == AddressSpace::Local;
        let differing = addresses
            .iter()
            .filter(|_| is_local)
            .fold(WIDEST_ALIGNMENT, |bits, address| bits | (address ^ addresses[0]));
        let agreed = if is_local { 1 << differing.trailing_zeros() } else { 1 };
        let remainder = addresses[0] % agreed;
        if self.alignment.replace((agreed, remainder)) != Some((agreed, remainder)) {
            self.pieces = requests::join(&self.elements, kind, |element, width| {
                let is_seen_aligned = u64::from(width) <= agreed
                    && remainder.wrapping_add_signed(element.offset).is_multiple_of(width.into());
                let needed = if is_local { width } else { width.min(hardware.architecture.vector_alignment) };
                is_seen_aligned || element.align >= needed
            });
        }
    }
}

fn stream_of(streams: &mut Vec<Store>, pointee: &Pointee) -> usize {
    let index = streams.iter().position(|it| it.index == pointee.store).unwrap_or_else(|| {
        streams.push(Store { index: pointee.store, memory: pointee.memory, bytes: 0 });
        streams.len() - 1
    });
    streams[index].bytes = streams[index].bytes.max(pointee.addresses.end - pointee.addresses.start);
    index
}
