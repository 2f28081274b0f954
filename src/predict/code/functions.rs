//! The instructions of the math library's functions, as timed on an H100. Other vendors' are taken to be alike.

/// Names, then the instructions of the function on `float`s, on `double`s, and how many of the latter work on doubles.
const FUNCTIONS: [(&str, [u16; 3]); 16] = [
    ("ldexp ilogb logb frexp frexp_exponent", [6, 10, 3]),
    ("rsqrt", [3, 21, 6]),
    ("exp2", [4, 40, 15]),
    ("exp exp10", [10, 46, 17]),
    ("expm1 sinh cosh tanh", [20, 85, 28]),
    ("log log2 log10 log1p", [31, 104, 30]),
    ("sin cos tan sinpi cospi tanpi", [27, 70, 22]),
    ("pow powr pown rootn", [68, 280, 85]),
    ("asin acos asinpi acospi atan atanpi", [25, 110, 36]),
    ("atan2 atan2pi asinh acosh atanh", [47, 130, 40]),
    ("erf", [30, 120, 45]),
    ("erfc", [60, 150, 55]),
    ("cbrt", [21, 65, 18]),
    ("fmod remainder", [28, 130, 12]),
    ("hypot length normalize", [24, 70, 18]),
    ("tgamma lgamma", [110, 350, 120]),
];
const OTHER: [u16; 3] = [30, 100, 30];

/// Under relaxed math, these are the hardware's own, with this many uses of it.
const RELAXED: [(&str, u16); 2] = [("exp exp2 exp10 log log2 log10 sin cos rsqrt length", 1), ("pow powr tan tanh", 2)];

fn find<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|(names, _)| names.split(' ').any(|known| known == name)).map(|&(_, entry)| entry)
}

/// `[on floats, on doubles, of which work on doubles]`
pub fn instructions(name: &str) -> [f64; 3] {
    find(&FUNCTIONS, name).unwrap_or(OTHER).map(f64::from)
}

/// Of the function on `float`s.
pub fn has_branches(name: &str) -> bool {
    "sin cos tan pow powr pown rootn fmod remainder tgamma lgamma".split(' ').any(|known| known == name)
}

pub fn relaxed_specials(name: &str) -> Option<f64> {
    find(&RELAXED, name).map(f64::from)
}
