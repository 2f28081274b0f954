//! What an adapter's own instructions do beyond WGSL's promises. Only a test on the adapter can tell.

/// The default assumes nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Arithmetic {
    /// `fma` rounds once.
    pub fuses: bool,
    /// `min` and `max` give the other operand of a NaN.
    pub skips_nan: bool,
    /// `exp2` and `inverseSqrt` are within 2 ulp, and have IEEE 754's special values.
    pub has_close_functions: bool,
    /// `pack2x16float` and its inverse round to nearest even, and keep subnormals, infinities and NaNs.
    pub converts_halves: bool,
}

impl Arithmetic {
    /// The prefixes of the library's functions that may stand in for those of `float`, best first.
    pub(super) fn families(self) -> impl Iterator<Item = &'static str> {
        let is_direct = self.fuses && self.skips_nan && self.has_close_functions;
        is_direct.then_some("direct").into_iter().chain(self.fuses.then_some("fused"))
    }
}
