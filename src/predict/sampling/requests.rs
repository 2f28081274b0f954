//! What one wave's access costs, by its addresses: the lines that it touches, or the turns that it takes at the banks.

use super::Hardware;
use super::footprint::{Footprint, Touch, Words};
use crate::code::{Element, Site, Texels};
use crate::counts::*;
use clscope_backend::ImageDescription;
use clscope_base::sort::sort;
use clscope_compiler::ir::{Type, eval};
use clscope_compiler::texture::SamplerBits;

const LINE: u64 = LINE_BYTES as u64;
const WORD: u64 = 4;
const MAX_BANKS: usize = 64;
/// Local memory serves a wider wave in parts of this many work-items.
const LOCAL_LANES: usize = 32;
/// An image lies in tiles of one line: this many rows, of a sector each.
const TILE_ROWS: u64 = 4;

/// One instruction's part of a site: its offset from the probe's pointer, and its bytes.
pub type Piece = (i64, u32);

/// Joins neighbouring elements into the widest vectors that are allowed. `elements` are in order, without repeats.
pub fn join(elements: &[Element], kind: Kind, is_aligned: impl Fn(Element, u32) -> bool) -> Vec<Piece> {
    let (mut pieces, mut rest) = (Vec::new(), elements);
    while let [first, ..] = *rest {
        let within = |width: u32| {
            rest.iter().take_while(move |it| it.offset.abs_diff(first.offset) + u64::from(it.bytes) <= width.into())
        };
        let is_filled = |width: u32| {
            let bytes: u32 = within(width).map(|it| it.bytes).sum();
            // A load may fetch a component that nothing uses.
            bytes >= width || kind == Kind::Load && 4 * bytes >= 3 * width
        };
        let width = [16, 8, 4, 2]
            .into_iter()
            .find(|&width| width > first.bytes && is_aligned(first, width) && is_filled(width));
        pieces.push((first.offset, width.unwrap_or(first.bytes)));
        rest = &rest[width.map_or(1, |width| within(width).count())..];
    }
    pieces
}

/// One wave at one site.
pub struct Request<'a> {
    pub site: &'a Site,
    pub pieces: &'a [Piece],
    /// Of the active work-items, in their order.
    pub addresses: &'a mut [u64],
    pub weight: f64,
    pub hardware: Hardware<'a>,
    pub traffic: &'a mut Traffic,
}

impl Request<'_> {
    /// Counts an instruction for each piece, with the turns and the ideal turns that `turns` gives for its bytes.
    fn count(&mut self, turns: impl Fn(&[u64], u32) -> [f64; 2]) {
        let mut known = [None; 5];
        for &(_, bytes) in self.pieces {
            let [turns, ideal] =
                *known[bytes.ilog2().min(4) as usize].get_or_insert_with(|| turns(self.addresses, bytes));
            self.traffic.requests += self.weight;
            self.traffic.bytes += self.weight * f64::from(bytes) * self.addresses.len() as f64;
            self.traffic.turns += self.weight * turns;
            self.traffic.ideal_turns += self.weight * ideal;
        }
    }

    /// Compilers make one atomic of a wave's, if it adds integers at an address that all of them share.
    fn takes_turns_at_one_address(&self) -> bool {
        self.site.access.kind == Kind::Atomic && (self.site.access.is_float_atomic || !self.site.is_uniform)
    }

    /// Local memory, or a cache that has its banks.
    pub fn banked(&mut self) {
        let (hardware, repeats) = (self.hardware, self.takes_turns_at_one_address());
        self.count(|addresses, bytes| bank_turns(addresses, bytes, repeats, hardware));
    }

    /// Constant memory serves one address at a time. Private memory is interleaved by words, so that each distinct
    /// address is a line.
    pub fn by_distinct_addresses(&mut self, is_private: bool) {
        sort(self.addresses);
        self.count(|addresses, bytes| {
            let words = if is_private { f64::from(bytes.div_ceil(WORD as u32)) } else { 1.0 };
            [words * addresses.chunk_by(|a, b| a == b).count() as f64, words]
        });
    }

    /// Returns the lines that it has touched.
    pub fn global(&mut self, stream: usize, footprint: &mut Footprint) -> u64 {
        let (kind, weight, element) = (self.site.access.kind, self.weight, u64::from(self.pieces[0].1));
        let is_scattered = |quad: &[u64]| quad.iter().any(|address| address.abs_diff(quad[0]) >= 4 * element);
        if self.addresses.chunks(4).any(is_scattered) {
            self.traffic.scattered += weight * self.pieces.len() as f64;
        }
        if self.hardware.architecture.is_unified && kind != Kind::Atomic && self.site.texels.is_none() {
            self.banked();
        } else {
            self.count(|_, _| [0.0; 2]);
        }
        sort(self.addresses);
        if kind == Kind::Atomic {
            self.count_atomic_turns(footprint);
        }
        // Addresses that leave no word between them make one run.
        let narrowest = self.pieces.iter().map(|&(_, bytes)| u64::from(bytes)).fold(element, u64::min).max(WORD);
        let runs = self.addresses.chunk_by(|a, b| b - a <= narrowest);
        let runs: Vec<(u64, u64)> = runs.map(|run| (run[0], run[run.len() - 1])).collect();
        let mut touched = 0;
        for &(offset, bytes) in self.pieces {
            let mut open: Option<(u64, Words)> = None;
            let mut close = |open: Option<(u64, Words)>| {
                if let Some((line, words)) = open {
                    footprint.touch(Touch { line, words, stream, kind, weight }, self.traffic);
                    touched += 1;
                }
            };
            for &(first, last) in &runs {
                let first_byte = first.saturating_add_signed(offset);
                let last_byte = first_byte + (last - first) + u64::from(bytes) - 1;
                for line in first_byte / LINE..=last_byte / LINE {
                    let [low, high] = [first_byte, last_byte]
                        .map(|byte| (byte.clamp(line * LINE, (line + 1) * LINE - 1) % LINE / WORD) as u32);
                    let words = (Words::MAX >> (Words::BITS - 1 - high)) & (Words::MAX << low);
                    match &mut open {
                        Some((same, known)) if *same == line => *known |= words,
                        _ => close(open.replace((line, words))),
                    }
                }
            }
            close(open);
        }
        touched
    }

    /// A line takes a turn for each work-item that wants its busiest word.
    fn count_atomic_turns(&mut self, footprint: &mut Footprint) {
        let repeats = self.takes_turns_at_one_address();
        for line in self.addresses.chunk_by(|a, b| a / LINE == b / LINE) {
            let turns = line.chunk_by(|a, b| a == b).map(<[u64]>::len).max().filter(|_| repeats).unwrap_or(1);
            *footprint.atomics.entry(line[0] / LINE).or_default() += self.weight * turns as f64;
            self.traffic.turns += self.weight * turns as f64;
            self.traffic.ideal_turns += self.weight;
        }
    }
}

/// The turns and the ideal turns of one request. The banks serve as many work-items at a time as would fill them.
fn bank_turns(addresses: &[u64], bytes: u32, repeats: bool, hardware: Hardware) -> [f64; 2] {
    let (banks, words) = (hardware.banks.min(MAX_BANKS), u64::from(bytes).div_ceil(WORD));
    let pairs_up =
        |apart: usize| addresses.iter().enumerate().all(|(lane, it)| addresses.get(lane ^ apart) == Some(it));
    let is_paired = words > 1 && hardware.architecture.merges_pairs && (pairs_up(1) || pairs_up(2));
    let lanes = (banks / words as usize).clamp(1, LOCAL_LANES) << usize::from(is_paired);
    addresses.chunks(lanes.min(LOCAL_LANES)).fold([0.0; 2], |[turns, ideal], part| {
        let is_one_row = part.is_sorted() && (part[part.len() - 1] / WORD - part[0] / WORD + words) as usize <= banks;
        if is_one_row && !repeats {
            return [turns + 1.0, ideal + 1.0];
        }
        let (mut sorted, mut waiting, mut next) = ([0; LOCAL_LANES], [0_u32; MAX_BANKS], 0);
        sorted[..part.len()].copy_from_slice(part);
        sort(&mut sorted[..part.len()]);
        for first in sorted[..part.len()].iter().map(|address| address / WORD) {
            (if repeats { first } else { first.max(next) }..first + words)
                .for_each(|word| waiting[word as usize % banks] += 1);
            next = first + words;
        }
        [turns + f64::from(waiting.into_iter().fold(1, u32::max)), ideal + 1.0]
    })
}

/// Where a texel is in its image.
pub fn texel_offset(image: &ImageDescription, texels: Texels, [x, y, z, sampler]: [u64; 4]) -> u64 {
    let is_normalized = texels == Texels::Normalized || sampler & 1 == 1;
    let place = |bits: u64, size: u32| {
        let float = eval::float_value(Type::F32, bits);
        let place = match texels {
            Texels::Integers => Type::I32.sign_extend(bits),
            _ if is_normalized => ((float - float.floor()) * f64::from(size)) as i64,
            _ => float as i64,
        };
        place.clamp(0, i64::from(size.max(1)) - 1) as u64
    };
    let (across, row) = (place(x, image.width) * u64::from(image.pixel_bytes), place(y, image.height));
    let (rows, pitch) = (TILE_ROWS.min(image.height.max(1).into()), u64::from(image.row_pitch));
    let within_tiles =
        (across / (LINE / TILE_ROWS) * rows + row % rows) * (LINE / TILE_ROWS) + across % (LINE / TILE_ROWS);
    place(z, image.depth.max(image.array_size)) * u64::from(image.slice_pitch)
        + row / rows * rows * pitch
        + within_tiles
}

/// A texture unit filters 4 bytes of a texel in a turn, or gives 8 as they are.
pub fn texture_turns(image: &ImageDescription, sampler: u64) -> f64 {
    (f64::from(image.pixel_bytes) / if SamplerBits(sampler as u32).is_linear() { 4.0 } else { 8.0 }).max(1.0)
}
