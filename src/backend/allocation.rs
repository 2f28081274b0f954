//! Host memory whose size the application chose. Running out of it is an error, where `Vec` would abort.

use super::{Failure, FailureKind};

/// So that what is copied stays in the cache.
const MAX_COPIED_ELEMENTS: usize = 1 << 14;

/// An empty vector with room for `length` elements, or a failure that says what it was for.
pub fn reserved<T>(length: u64, purpose: &str) -> Result<Vec<T>, Failure> {
    let mut vector = Vec::new();
    let has_room = usize::try_from(length).is_ok_and(|length| vector.try_reserve_exact(length).is_ok());
    if has_room { Ok(vector) } else { Err(no_room(length.saturating_mul(size_of::<T>() as u64), purpose)) }
}

pub fn filled<T: Clone>(value: T, length: u64, purpose: &str) -> Result<Vec<T>, Failure> {
    let mut vector = reserved(length, purpose)?;
    vector.extend((length > 0).then_some(value));
    // In a crate that is built for size, `resize` would store one element at a time.
    while vector.len() < length as usize {
        vector.extend_from_within(..vector.len().min(length as usize - vector.len()).min(MAX_COPIED_ELEMENTS));
    }
    Ok(vector)
}

pub fn no_room(bytes: u64, purpose: &str) -> Failure {
    Failure::new(FailureKind::OutOfMemory, format!("the host cannot allocate {bytes} bytes for {purpose}"))
}
