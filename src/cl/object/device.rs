//! A device: a profile, which answers queries, and an engine, which runs commands.

use std::sync::Arc;

use clscope_device::Profile;

/// Names one of the scheduler's engines: a back end, with the commands that it has been given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct EngineId(pub usize);

pub struct DeviceObject {
    pub profile: Arc<Profile>,
    pub engine: EngineId,
    /// Whether it runs on the simulator that all models share.
    pub is_model: bool,
}

impl DeviceObject {
    /// The answer to a numeric device query, or 0 if it has none. Limits are read this way so that the one enforced is
    /// always the one reported.
    pub fn reported(&self, query: &str) -> u64 {
        self.profile.number(query).unwrap_or(0)
    }

    pub fn id(&self) -> &str {
        &self.profile.id
    }
}
