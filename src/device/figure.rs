//! Values that say how sure they are.

use serde::Serialize;

/// How sure a value is, from the strongest to the weakest:
/// - `exact`: the device's driver says the same. Where it has no such query, the source, its compiler or the caller
///   does.
/// - `measured`: observed on the live adapter.
/// - `modelled`: follows from a device's published figures and rules.
/// - `estimated`: predicts another compiler or driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// The device's driver says the same. Where it has no such query, the source, its compiler or the caller does.
    Exact,
    /// Observed on the live adapter.
    Measured,
    /// Follows from a device's published figures and rules. A driver may put it otherwise.
    Modelled,
    /// Our prediction of another compiler.
    Estimated,
}

/// A value, and how sure it is. A computed value has the weakest origin among its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Figure<T = u64> {
    pub value: T,
    pub origin: Origin,
    /// The least and the most that the value is likely to be. Every `estimated` number has a range.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub range: Option<[u64; 2]>,
}

impl<T> Figure<T> {
    pub fn new(value: T, origin: Origin) -> Self {
        Self { value, origin, range: None }
    }

    pub fn exact(value: T) -> Self {
        Self::new(value, Origin::Exact)
    }

    pub fn modelled(value: T) -> Self {
        Self::new(value, Origin::Modelled)
    }

    /// Weakens the origin to `Modelled`, unless the driver is known to give the same answer.
    pub fn modelled_unless(self, driver_agrees: bool) -> Self {
        Self { origin: if driver_agrees { self.origin } else { self.origin.max(Origin::Modelled) }, ..self }
    }

    /// The same quantity in another type.
    pub fn convert<U>(self, convert: impl FnOnce(T) -> U) -> Figure<U> {
        Figure { value: convert(self.value), origin: self.origin, range: self.range }
    }
}

impl Figure {
    /// An estimate, with a range that is widened to hold `value` if it does not already.
    pub fn estimated(value: u64, low: u64, high: u64) -> Self {
        Self { value, origin: Origin::Estimated, range: Some([low.min(value), high.max(value)]) }
    }

    pub fn bounds(self) -> [u64; 2] {
        self.range.unwrap_or([self.value; 2])
    }

    /// Applies a monotonic function to the value and to its range.
    pub fn map(self, function: impl Fn(u64) -> u64) -> Self {
        self.combine(Figure::exact(0), |value, _| function(value))
    }

    /// Applies a function that is monotonic in each argument. The result has the weaker of the two origins.
    pub fn combine(self, other: Self, function: impl Fn(u64, u64) -> u64) -> Self {
        let value = function(self.value, other.value);
        let origin = self.origin.max(other.origin);
        if origin != Origin::Estimated {
            return Self::new(value, origin);
        }
        let corners = self.bounds().into_iter().flat_map(|a| other.bounds().map(|b| function(a, b)));
        let (low, high) = corners.fold((value, value), |(low, high), corner| (low.min(corner), high.max(corner)));
        Self::estimated(value, low, high)
    }

    /// The lesser of two limits. A cap that is above this figure over both of their ranges does not weaken its origin.
    pub fn capped_by(self, cap: Self) -> Self {
        if cap.bounds()[0] >= self.bounds()[1] { self } else { self.combine(cap, u64::min) }
    }

    /// Weakens the origin to `origin`, for a result that also depends on a value of that origin.
    pub fn resting_on(self, origin: Origin) -> Self {
        self.combine(Figure::new(0, origin), |value, _| value)
    }
}
