//! A command queue, and the order that it keeps among its commands.

use std::collections::VecDeque;

use crate::enumerants::*;
use crate::error::Error;
use crate::handle::{Context, Device, Event};

pub struct QueueObject {
    pub context: Context,
    pub device: Device,
    pub properties: u64,
    /// `CL_QUEUE_PROPERTIES_ARRAY`
    pub property_list: Option<Vec<(u64, u64)>>,
    /// The commands that have not ended, oldest first.
    pub unfinished: VecDeque<Event>,
    pub last_barrier: Option<Event>,
    /// The first failure of a back end that no wait has reported yet, and its event's sequence number. It keeps a
    /// kernel that never ran from passing for one that wrote zeros.
    pub unreported: Option<(u64, Error)>,
}

impl QueueObject {
    pub fn is_profiling(&self) -> bool {
        self.properties & QUEUE_PROFILING_ENABLE != 0
    }

    /// The earlier commands that a new one must not overtake. A marker or barrier with no wait list `follows_all`.
    pub fn predecessors(&self, follows_all: bool) -> Vec<Event> {
        if self.properties & QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0 {
            self.unfinished.back().copied().into_iter().collect()
        } else if follows_all {
            self.unfinished.iter().copied().collect()
        } else {
            self.last_barrier.into_iter().collect()
        }
    }
}
