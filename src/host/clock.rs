//! The host's clock. It is a model, so that a program's timings do not show how slow the simulator is, and repeat.

/// What one step of the machine counts as: about what a desktop processor takes for it.
const NANOSECONDS_PER_STEP: f64 = 0.3;

#[derive(Default)]
pub struct Clock {
    pub steps: u64,
    /// The nanoseconds that the host has slept, or waited for the device.
    waited: f64,
}

impl Clock {
    /// Nanoseconds since the program began.
    pub fn now(&self) -> f64 {
        self.steps as f64 * NANOSECONDS_PER_STEP + self.waited
    }

    pub fn wait_for(&mut self, nanoseconds: f64) {
        self.waited += nanoseconds.max(0.0);
    }

    pub fn wait_until(&mut self, time: f64) {
        self.wait_for(time - self.now());
    }
}
