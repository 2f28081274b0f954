//! The host's WebAssembly engine. Only a host that is itself WebAssembly has one, so a native driver only interprets.

use std::sync::OnceLock;

/// Answers a call from compiled code.
pub type HostFunction<'a> = dyn FnMut([u32; 3], [u64; 2]) -> u64 + 'a;

/// Runs modules in the host's own memory. A module imports that as `env.memory`, and a [`HostFunction`] as `env.host`,
/// with three `i32`s and two `i64`s. It exports `run`, with six `i32`s and one for its result.
pub struct WasmEngine {
    /// Is asked at the start of each dispatch.
    pub policy: fn() -> Policy,
    /// Gives a number for the new instance, unless the engine refuses the module.
    pub instantiate: fn(&[u8]) -> Option<u32>,
    pub call: fn(u32, [u32; 6], &mut HostFunction) -> u32,
    pub release: fn(u32),
}

/// When to compile a kernel.
#[derive(Clone, Copy)]
pub enum Policy {
    WhenRepaid,
    Never,
    Always,
}

static ENGINE: OnceLock<WasmEngine> = OnceLock::new();

/// Lets every simulator compile kernels from now on. Only the first call counts.
pub fn set_wasm_engine(engine: WasmEngine) {
    _ = ENGINE.set(engine);
}

pub fn engine() -> Option<&'static WasmEngine> {
    ENGINE.get()
}

pub struct Instance {
    engine: &'static WasmEngine,
    number: u32,
}

impl Instance {
    pub fn new(module: &[u8]) -> Option<Self> {
        let engine = engine()?;
        Some(Self { engine, number: (engine.instantiate)(module)? })
    }

    pub fn call(&self, arguments: [u32; 6], host: &mut HostFunction) -> u32 {
        (self.engine.call)(self.number, arguments, host)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        (self.engine.release)(self.number);
    }
}
