//! The one runtime, the lock around it, and the thread that polls it.

use std::cell::Cell;
use std::panic::catch_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, LazyLock, Mutex, MutexGuard, PoisonError};
use std::task::Wake;
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use super::c::Pointer;
use super::capture::Recorder;
use super::handles::Handles;
use super::map::Mappings;
use clscope::backend::Activity;
use clscope::cl::{Callback, Handle, Result, Runtime, Wait, require, system_clock};

/// The polling thread translates kernels, which recurses over their nesting.
const STACK_BYTES: usize = 64 << 20;
/// A poll that takes less than this found the GPU still at work, so the thread pauses this long before the next.
const IDLE_POLL: Duration = Duration::from_micros(50);

pub struct Driver {
    pub runtime: Runtime,
    pub handles: Handles,
    pub mappings: Mappings,
    pub recorder: Option<Recorder>,
    /// How many threads are running callbacks. A wait ends only after they have, so that a kernel's `printf` has been
    /// written by then.
    calling_back: usize,
    /// Whether the polling thread has panicked or never started, so that no command will ever end.
    is_broken: bool,
}

static DRIVER: LazyLock<Mutex<Driver>> = LazyLock::new(|| Mutex::new(Driver::start()));
static CHANGED: Condvar = Condvar::new();
/// How many threads are waiting for the lock. A mutex is not fair, so the polling thread pauses for them.
static CONTENDERS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static IS_CALLING_BACK: Cell<bool> = const { Cell::new(false) };
}

struct Unparker(Thread);

impl Wake for Unparker {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

impl Driver {
    fn start() -> Self {
        let mut runtime = Runtime::new(system_clock);
        let poller = thread::Builder::new().name("clscope".into()).stack_size(STACK_BYTES).spawn(keep_polling);
        let is_broken = poller.is_err();
        if let Ok(poller) = poller {
            runtime.set_waker(Arc::new(Unparker(poller.thread().clone())).into());
        }
        let mut handles = Handles::default();
        handles.add(runtime.platform().0);
        for device in super::devices::add_chosen(&mut runtime) {
            if handles.pointer(device).is_null() {
                handles.add(device.0);
            }
        }
        let recorder = Recorder::from_environment();
        Self { runtime, handles, mappings: Mappings::default(), recorder, calling_back: 0, is_broken }
    }

    /// Gives a new object its pointer.
    pub fn publish(&mut self, object: impl Into<Handle>) -> Result<Pointer> {
        let handle = object.into();
        let kind = self.runtime.kind_of(handle).expect("the object has just been made");
        self.runtime.on_destroy(kind, handle, Box::new(move || lock().handles.remove(handle)))?;
        Ok(self.handles.add(handle))
    }
}

/// Takes the lock even if it is poisoned, so that one call's panic does not cost the application its other objects.
fn lock() -> MutexGuard<'static, Driver> {
    CONTENDERS.fetch_add(1, Ordering::Relaxed);
    let driver = DRIVER.lock().unwrap_or_else(PoisonError::into_inner);
    CONTENDERS.fetch_sub(1, Ordering::Relaxed);
    driver
}

/// Does `action` under the lock, and then runs the callbacks that have come due.
pub fn with<T>(action: impl FnOnce(&mut Driver) -> T) -> T {
    let mut driver = lock();
    let result = action(&mut driver);
    let callbacks = driver.runtime.take_callbacks();
    if !callbacks.is_empty() {
        driver.calling_back += 1;
        drop(driver);
        call_back(callbacks);
        lock().calling_back -= 1;
    }
    CHANGED.notify_all();
    result
}

fn call_back(callbacks: Vec<Callback>) {
    let was_calling_back = IS_CALLING_BACK.replace(true);
    callbacks.into_iter().for_each(|callback| callback());
    IS_CALLING_BACK.set(was_calling_back);
}

/// Blocks until a wait is over, and gives its outcome.
pub fn block_on(wait: Wait) -> Result<()> {
    // A callback that waits may be running on the polling thread, so it has to poll for itself.
    while IS_CALLING_BACK.get() && !with(|driver| driver.runtime.is_over(&wait)) {
        poll();
    }
    let is_pending = |driver: &mut Driver| {
        !driver.is_broken && (!driver.runtime.is_over(&wait) || (driver.calling_back > 0 && !IS_CALLING_BACK.get()))
    };
    let is_broken = CHANGED.wait_while(lock(), is_pending).unwrap_or_else(PoisonError::into_inner).is_broken;
    require!(!is_broken, OUT_OF_RESOURCES, "clscope met a fault of its own, and runs no more commands");
    with(|driver| driver.runtime.end_wait(wait))
}

/// Polls once, and tells whether there is more to do without being woken.
fn poll() -> bool {
    let start = Instant::now();
    let is_busy = matches!(with(|driver| driver.runtime.poll()), Activity::Busy { .. });
    if is_busy && (start.elapsed() < IDLE_POLL || CONTENDERS.load(Ordering::Relaxed) > 0) {
        thread::sleep(IDLE_POLL);
    }
    is_busy
}

fn keep_polling() {
    let _panic = catch_unwind(|| {
        loop {
            if !poll() {
                thread::park();
            }
        }
    });
    with(|driver| driver.is_broken = true);
}
