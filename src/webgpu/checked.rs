//! Waits for the errors that WebGPU reports late: those of error scopes, and the loss of the device.

use std::pin::Pin;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::task::{Context, Poll, Wake, Waker, ready};

use clscope_backend::{Failure, FailureKind};

/// Wakes whoever polls the back end when WebGPU calls back, and remembers a loss of the device.
#[derive(Default)]
pub struct Signal {
    waker: Mutex<Option<Waker>>,
    loss: OnceLock<String>,
}

impl Signal {
    pub fn watching(device: &wgpu::Device) -> Arc<Self> {
        let signal = Arc::<Self>::default();
        let watcher = signal.clone();
        device.set_device_lost_callback(move |_, message| {
            watcher.loss.get_or_init(|| message);
            watcher.wake_by_ref();
        });
        signal
    }

    pub fn forward_to(&self, waker: Waker) {
        *self.waker.lock().unwrap_or_else(PoisonError::into_inner) = Some(waker);
    }

    pub fn loss(&self) -> Option<Failure> {
        self.loss.get().map(|reason| lost(reason))
    }
}

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        let waker = self.waker.lock().unwrap_or_else(PoisonError::into_inner).clone();
        if let Some(waker) = waker {
            waker.wake();
        }
    }
}

pub fn lost(reason: &str) -> Failure {
    let reason = match reason.trim().trim_end_matches('.') {
        "" => "no reason was given",
        reason => reason,
    };
    let message = format!("the GPU device was lost ({reason}); its buffers are gone, so run again in a new context");
    Failure::new(FailureKind::Resources, message)
}

/// Catches every error of the calls made until it is closed.
pub struct ErrorScope([wgpu::ErrorScopeGuard; 3]);

impl ErrorScope {
    pub fn open(device: &wgpu::Device) -> Self {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        Self([Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter)))
    }

    /// Gives the first error of the calls, once WebGPU knows. `subject` is what they were for, such as "the kernel's
    /// shader".
    pub fn close(mut self, subject: &'static str) -> impl Future<Output = Result<(), Failure>> + Send + use<> {
        // Scopes are popped in reverse. That also reports running out of memory before the validation errors that
        // follow from it.
        self.0.reverse();
        let errors = self.0.map(wgpu::ErrorScopeGuard::pop);
        async move {
            for error in errors {
                match error.await {
                    None => {}
                    Some(wgpu::Error::OutOfMemory { .. }) => {
                        let message = format!("the GPU has no memory left for {subject}");
                        return Err(Failure::new(FailureKind::OutOfMemory, message));
                    }
                    Some(error) => {
                        let message = format!("WebGPU refused {subject}: {}", error.to_string().trim());
                        return Err(Failure::new(FailureKind::Resources, message));
                    }
                }
            }
            Ok(())
        }
    }
}

type Validation = Pin<Box<dyn Future<Output = Result<(), Failure>> + Send>>;

/// An object that must not be used until WebGPU has found it valid.
pub struct Checked<T> {
    object: Result<T, Failure>,
    validation: Option<Validation>,
}

impl<T> Checked<T> {
    pub fn new(object: T, validation: impl Future<Output = Result<(), Failure>> + Send + 'static) -> Self {
        Self { object: Ok(object), validation: Some(Box::pin(validation)) }
    }

    /// An object or a failure that needs no waiting.
    pub fn known(object: Result<T, Failure>) -> Self {
        Self { object, validation: None }
    }

    pub fn poll(&mut self, context: &mut Context) -> Poll<Result<&T, Failure>> {
        if let Some(validation) = &mut self.validation {
            if let Err(failure) = ready!(validation.as_mut().poll(context)) {
                self.object = Err(failure);
            }
            self.validation = None;
        }
        Poll::Ready(self.object.as_ref().map_err(Failure::clone))
    }

    /// The object, unless it is already known to be invalid.
    pub fn get(&self) -> Option<&T> {
        self.object.as_ref().ok()
    }
}
