//! The functions of `math.h`. A float's function is the double's, rounded, which gives glibc's result nearly always.

/// A function of one argument ignores the second.
type Function = fn(f64, f64) -> f64;

pub const FUNCTIONS: &[(&str, Function)] = &[
    ("sqrt", |x, _| x.sqrt()),
    ("fabs", |x, _| x.abs()),
    ("floor", |x, _| x.floor()),
    ("ceil", |x, _| x.ceil()),
    ("trunc", |x, _| x.trunc()),
    ("rint", |x, _| x.round_ties_even()),
    ("round", |x, _| libm::round(x)),
    ("sin", |x, _| libm::sin(x)),
    ("cos", |x, _| libm::cos(x)),
    ("tan", |x, _| libm::tan(x)),
    ("asin", |x, _| libm::asin(x)),
    ("acos", |x, _| libm::acos(x)),
    ("atan", |x, _| libm::atan(x)),
    ("sinh", |x, _| libm::sinh(x)),
    ("cosh", |x, _| libm::cosh(x)),
    ("tanh", |x, _| libm::tanh(x)),
    ("asinh", |x, _| libm::asinh(x)),
    ("acosh", |x, _| libm::acosh(x)),
    ("atanh", |x, _| libm::atanh(x)),
    ("exp", |x, _| libm::exp(x)),
    ("exp2", |x, _| libm::exp2(x)),
    ("exp10", |x, _| libm::exp10(x)),
    ("expm1", |x, _| libm::expm1(x)),
    ("log", |x, _| libm::log(x)),
    ("log2", |x, _| libm::log2(x)),
    ("log10", |x, _| libm::log10(x)),
    ("log1p", |x, _| libm::log1p(x)),
    ("cbrt", |x, _| libm::cbrt(x)),
    ("erf", |x, _| libm::erf(x)),
    ("erfc", |x, _| libm::erfc(x)),
    ("tgamma", |x, _| libm::tgamma(x)),
    ("lgamma", |x, _| libm::lgamma(x)),
    ("j0", |x, _| libm::j0(x)),
    ("j1", |x, _| libm::j1(x)),
    ("y0", |x, _| libm::y0(x)),
    ("y1", |x, _| libm::y1(x)),
    ("pow", libm::pow),
    ("atan2", libm::atan2),
    ("fmod", libm::fmod),
    ("remainder", libm::remainder),
    ("hypot", libm::hypot),
    ("fmin", f64::min),
    ("fmax", f64::max),
    ("fdim", libm::fdim),
    ("copysign", f64::copysign),
];

pub fn find(name: &str) -> Option<usize> {
    FUNCTIONS.iter().position(|(own, _)| *own == name)
}
