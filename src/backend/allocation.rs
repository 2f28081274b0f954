//! Host memory whose size the application chose. Running out of it is an error, where `Vec` would abort.

use super::{Failure, FailureKind};

/// An empty vector with room for `length` elements, or a failure that says what it was for.
pub fn reserved<T>(length: u64, purpose: &str) -> Result<Vec<T>, Failure> {
    let mut vector = Vec::new();
    let has_room = usize::try_from(length).is_ok_and(|length| vector.try_reserve_exact(length).is_ok());
    if has_room { Ok(vector) } else { Err(no_room(length.saturating_mul(size_of::<T>() as u64), purpose)) }
}

pub fn filled<T: Clone>(value: T, length: u64, purpose: &str) -> Result<Vec<T>, Failure> {
    let mut vector = reserved(length, purpose)?;
    vector.resize(length as usize, value);
    Ok(vector)
}

pub fn no_room(bytes: u64, purpose: &str) -> Failure {
    Failure::new(FailureKind::OutOfMemory, format!("the host cannot allocate {bytes} bytes for {purpose}"))
}
