//! What CUDA's occupancy calls answer about a kernel.

use super::KernelModel;
use super::occupancy::Resident;
use crate::occupancy::Demand;
use crate::{Figure, Origin};

/// NVIDIA hands out registers in steps of this many.
const REGISTER_STEP: usize = 8;

impl KernelModel {
    /// `cudaOccupancyMaxActiveBlocksPerMultiprocessor`. `None` where the kernel has no occupancy.
    pub fn active_blocks(&self, threads: u64) -> Option<Figure> {
        let warps = threads.div_ceil(self.sub_group_size.value).max(1);
        Some(self.resident(threads, &[])?.waves.map(|resident| resident / warps))
    }

    /// `cudaOccupancyMaxPotentialBlockSize`: the largest block of those that keep the most threads resident, and the
    /// blocks of that size that fill the device. With `limit`, the block is no larger.
    pub fn potential_block(&self, limit: Option<u64>) -> Option<[Figure; 2]> {
        let (warp, units) = (self.sub_group_size.value, self.profile.unit.as_ref()?.count);
        let Resident { machine, demand, .. } = self.resident(warp, &[])?;
        let bound = self.declaration.cuda.as_ref().and_then(|cuda| cuda.max_threads).map(u64::from);
        let largest = [limit, bound].into_iter().flatten().fold(machine.max_work_items, u64::min);
        let best_with = |registers: u64| {
            let sizes = (1..=largest.div_ceil(warp)).map(|warps| (warps * warp).min(largest));
            let blocks =
                |work_items| machine.residency(&Demand { work_items, vector_registers: registers, ..demand }).groups;
            // Of equal candidates, `max_by_key` gives the last.
            let (size, blocks) = sizes.map(|size| (size, blocks(size))).max_by_key(|(size, blocks)| size * blocks)?;
            Some(if blocks == 0 { [0, 0] } else { [size, blocks * units] })
        };
        // Neither answer rises or falls steadily with the registers, so every count in their range is tried.
        let registers = self.usage.as_ref()?.vector_registers;
        let ([low, high], likely) = (registers.bounds(), best_with(registers.value)?);
        let possible: Vec<[u64; 2]> = (low..=high).step_by(REGISTER_STEP).chain([high]).filter_map(best_with).collect();
        Some([0, 1].map(|part| {
            let values = || possible.iter().map(|answer| answer[part]);
            match (registers.origin, values().min(), values().max()) {
                (Origin::Estimated, Some(least), Some(most)) => Figure::estimated(likely[part], least, most),
                _ => Figure::modelled(likely[part]),
            }
        }))
    }
}
