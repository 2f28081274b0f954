//! What each access costs a sub-group: bank cycles in local memory, and transactions in global memory.
//!
//! Local memory serves as many lanes at once as fit its banks' width: with 32 banks, 32 lanes of 4 bytes or 8 of 16.
//! Within such a batch, a bank takes a cycle for each different word asked of it; lanes that share a word are served
//! together. Global memory takes a transaction for each aligned segment that any lane touches.

use rustc_hash::FxHashMap;

use super::findings::Findings;
use super::view::MachineView;
use crate::simulator::lanes::{Lane, by_sub_group};
use crate::simulator::memory::{Target, quoted};
use crate::simulator::program::StepIndex;
use crate::*;
use clscope_base::sort::sort_by_key;
use clscope_compiler::diagnostic::Place;
use clscope_compiler::ir::AddressSpace;
use clscope_compiler::source::Span;

const BANK_BYTES: usize = 4;

/// The costs of all executions of one access in the source.
struct Total {
    site: StepIndex,
    space: TracedSpace,
    kind: AccessKind,
    object: u32,
    bytes: u32,
    requests: u64,
    lanes: u64,
    cost: u64,
    ideal_cost: u64,
    worst: Request,
    worst_work_item: [u64; 3],
    last: Pattern,
}

/// All that a request's cost depends on, and that cost. An access mostly repeats its last pattern.
#[derive(Default)]
struct Pattern {
    /// The size of the access, where its first target lies in its bank's word or its segment, and its first lane in its batch.
    phases: [usize; 3],
    /// How far each target's lane and address are from the first's.
    distances: Vec<(Lane, usize)>,
    request: Request,
}

pub struct Traffic {
    pub model: Check,
    totals: Vec<Total>,
    positions: FxHashMap<(Span, AccessKind, TracedSpace), usize>,
    /// Scratch space for [`Traffic::touched`].
    units: Vec<usize>,
    /// Scratch space: for each bank, the different words that one batch of lanes asks of it.
    bank_loads: Vec<u32>,
}

impl Traffic {
    pub fn new(model: Check) -> Self {
        let bank_loads = vec![0; model.local_memory_banks.unwrap_or(0) as usize];
        Self { model, totals: Vec::new(), positions: FxHashMap::default(), units: Vec::new(), bank_loads }
    }

    pub fn record(&mut self, kind: AccessKind, bytes: u32, machine: &MachineView) {
        let size = machine.group.sub_group_size;
        let mut known = None;
        for targets in by_sub_group(machine.targets, size, |target| target.lane) {
            let Target { lane, object, .. } = targets[0];
            let position = match known {
                Some((last_object, position)) if last_object == object => position,
                _ => known.insert((object, self.position(kind, object, bytes, machine))).1,
            };
            let Some(position) = position else { continue };
            let request = self.request(position, targets, bytes, size);
            let total = &mut self.totals[position];
            total.requests += 1;
            total.lanes += targets.len() as u64;
            total.cost += u64::from(request.cost);
            total.ideal_cost += u64::from(request.ideal_cost);
            if total.requests == 1 || request.cost - request.ideal_cost > total.worst.cost - total.worst.ideal_cost {
                let mut addresses = vec![None; size as usize];
                targets.iter().for_each(|it| addresses[usize::from(it.lane) % size as usize] = Some(it.at as u64));
                (total.worst, total.worst_work_item) =
                    (Request { addresses, ..request }, machine.group.work_item(lane));
            }
        }
    }

    /// The index of the running step's total, unless the object's accesses are not traced.
    fn position(&mut self, kind: AccessKind, object: u32, bytes: u32, machine: &MachineView) -> Option<usize> {
        let space = match &machine.memory.objects[object as usize] {
            it if it.space == AddressSpace::Local => TracedSpace::Local,
            // Images go through a cache with a layout of its own.
            it if it.space == AddressSpace::Global && it.image.is_none() => TracedSpace::Global,
            _ => return None,
        };
        Some(*self.positions.entry((machine.span_of(machine.site), kind, space)).or_insert_with(|| {
            self.totals.push(Total {
                site: machine.site,
                space,
                kind,
                object,
                bytes,
                requests: 0,
                lanes: 0,
                cost: 0,
                ideal_cost: 0,
                worst: Request::default(),
                worst_work_item: [0; 3],
                last: Pattern::default(),
            });
            self.totals.len() - 1
        }))
    }

    /// The cost of one sub-group's access, without its addresses.
    fn request(&mut self, position: usize, targets: &[Target], bytes: u32, sub_group_size: u32) -> Request {
        let (first, is_local) = (targets[0], self.totals[position].space == TracedSpace::Local);
        let (unit, batch) =
            if is_local { (BANK_BYTES, self.batch_size(bytes, sub_group_size)) } else { (self.segment_bytes(), 1) };
        let phases = [bytes as usize, first.at & (unit - 1), (u32::from(first.lane) % batch) as usize];
        let distances = targets.iter().map(|it| (it.lane - first.lane, it.at.wrapping_sub(first.at)));
        let last = &mut self.totals[position].last;
        let is_repeat = last.phases == phases && last.distances.len() == targets.len();
        if !(is_repeat && distances.clone().zip(&last.distances).all(|(distance, last)| distance == *last)) {
            last.phases = phases;
            last.distances.clear();
            last.distances.extend(distances);
            self.totals[position].last.request =
                if is_local { self.in_banks(targets, bytes, batch) } else { self.in_segments(targets, bytes) };
        }
        Request { addresses: Vec::new(), ..self.totals[position].last.request }
    }

    /// The lanes that local memory serves at once.
    fn batch_size(&self, bytes: u32, sub_group_size: u32) -> u32 {
        let words = (bytes as usize).div_ceil(BANK_BYTES).next_power_of_two();
        ((self.bank_loads.len() >> words.ilog2()) as u32).clamp(1, sub_group_size)
    }

    fn segment_bytes(&self) -> usize {
        (self.model.transaction_bytes as usize).next_power_of_two()
    }

    /// The most that one request of the access at `span` has cost beyond its ideal.
    pub fn worst_waste(&self, span: Span) -> u32 {
        let totals =
            self.positions.iter().filter(|(key, _)| key.0 == span).map(|(_, &position)| &self.totals[position]);
        totals.map(|total| total.worst.cost - total.worst.ideal_cost).max().unwrap_or(0)
    }

    /// Fills `units` with the different pieces of `unit_bytes` that the targets touch.
    fn touched(&mut self, targets: &[Target], bytes: u32, unit_bytes: usize) {
        let (mut is_sorted, shift) = (true, unit_bytes.ilog2());
        self.units.clear();
        let mut last_at = None;
        for target in targets.iter().filter(|target| last_at.replace(target.at) != Some(target.at)) {
            for unit in target.at >> shift..((target.at + bytes as usize - 1) >> shift) + 1 {
                match self.units.last() {
                    Some(&last) if last == unit => continue,
                    Some(&last) => is_sorted &= last < unit,
                    None => {}
                }
                self.units.push(unit);
            }
        }
        if !is_sorted {
            self.units.sort_unstable();
            self.units.dedup();
        }
    }

    fn in_banks(&mut self, targets: &[Target], bytes: u32, batch_size: u32) -> Request {
        let banks = self.bank_loads.len();
        if banks == 0 {
            return Request { cost: 1, ideal_cost: 1, ways: 1, addresses: Vec::new() };
        }
        let mut request = Request::default();
        for batch in by_sub_group(targets, batch_size, |target| target.lane) {
            self.touched(batch, bytes, BANK_BYTES);
            let cycles = self.most_words_in_a_bank();
            let ideal = self.units.len().div_ceil(banks) as u32;
            request.cost += cycles;
            request.ideal_cost += ideal;
            request.ways = request.ways.max(cycles.div_ceil(ideal));
        }
        request
    }

    fn most_words_in_a_bank(&mut self) -> u32 {
        let banks = self.bank_loads.len();
        // Words that lie this close together are all in different banks.
        if matches!(self.units[..], [first, .., last] if last - first < banks) || self.units.len() == 1 {
            return 1;
        }
        self.bank_loads.fill(0);
        self.units.iter().for_each(|word| self.bank_loads[word % banks] += 1);
        self.bank_loads.iter().copied().max().unwrap_or(1)
    }

    fn in_segments(&mut self, targets: &[Target], bytes: u32) -> Request {
        let segment = self.segment_bytes();
        self.touched(targets, bytes, segment);
        let cost = self.units.len() as u32;
        let mut ideal_cost = 1;
        if cost > 1 {
            let piece = 1 << (bytes as usize | segment).trailing_zeros();
            self.touched(targets, bytes, piece);
            ideal_cost = (self.units.len() * piece).div_ceil(segment) as u32;
        }
        Request { cost, ideal_cost, ways: 1, addresses: Vec::new() }
    }

    /// Adds a note for each access that wastes much, and returns the trace of all accesses.
    pub fn finish(&mut self, machine: &MachineView, findings: &mut Findings) -> Vec<AccessTrace> {
        let mut totals = std::mem::take(&mut self.totals);
        sort_by_key(&mut totals, |total| machine.span_of(total.site).start);
        let trace = |total: Total| {
            let Total { site, space, kind, bytes, requests, lanes, cost, ideal_cost, .. } = total;
            let name = machine.memory.objects[total.object as usize].name.clone();
            if let Some((finding, description)) = self.slow_pattern(&total, &quoted(&name)) {
                let describe = || (machine.site_of_work_item(site, total.worst_work_item, &description), Vec::new());
                findings.add(finding, [machine.span_of(site); 2], requests, describe);
            }
            let place = Place::of(machine.span_of(site), machine.sources)?;
            Some(AccessTrace { place, space, kind, name, bytes, requests, lanes, cost, ideal_cost, worst: total.worst })
        };
        totals.into_iter().filter_map(trace).collect()
    }

    fn slow_pattern(&self, total: &Total, name: &str) -> Option<(FindingKind, String)> {
        let Request { cost, ideal_cost, ways, .. } = total.worst;
        match total.space {
            TracedSpace::Local if 2 * total.cost >= 3 * total.ideal_cost => {
                let article = if matches!(ways, 8 | 11 | 18) { "an" } else { "a" };
                let description = format!(
                    "and its sub-group meet {article} {ways}-way bank conflict in {name}, which takes {cost} cycles \
                     where {ideal_cost} would do: pad each row by one element, or let neighbours use neighbouring elements"
                );
                Some((FindingKind::BankConflict, description))
            }
            // One more transaction than the ideal is only a misaligned start.
            TracedSpace::Global if total.cost >= (2 * total.ideal_cost).max(total.ideal_cost + 2 * total.requests) => {
                let description = format!(
                    "and its sub-group need {cost} transactions of {} bytes for {name} where {ideal_cost} would do: \
                     let neighbours use neighbouring elements, or reorder the data through local memory",
                    self.model.transaction_bytes
                );
                Some((FindingKind::Uncoalesced, description))
            }
            _ => None,
        }
    }
}
