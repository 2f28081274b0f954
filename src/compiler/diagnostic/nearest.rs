//! Guessing which name a misspelt one was meant to be.

/// The candidate that is the fewest edits from `name`, if it is near enough to be a typing error.
pub fn nearest<'c>(name: &str, candidates: &mut dyn Iterator<Item = &'c str>) -> Option<&'c str> {
    let allowed = (name.len() / 3).min(3);
    let close =
        candidates.filter(|&other| other != name && other.len().abs_diff(name.len()) <= allowed && other.len() < 64);
    let distance = |other: &str| if other.eq_ignore_ascii_case(name) { 0 } else { strsim::osa_distance(name, other) };
    close.map(|other| (distance(other), other)).filter(|&(edits, _)| edits <= allowed).min().map(|(_, other)| other)
}
