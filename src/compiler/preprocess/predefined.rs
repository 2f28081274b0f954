//! The macros that exist before the first line (OpenCL C 3.0, sections 6.12 and 6.15), looked up by name.
//!
//! Where the specification leaves a value open, as for `CLK_*`, it is clang's, because programs depend on it.

use super::operator::Operator;
use crate::Target;
use crate::options::BuildOptions;

pub enum Predefined {
    /// What follows the name in a `#define`.
    Text(String),
    Operator(Operator),
}

type Table = &'static [(&'static str, &'static str)];

#[rustfmt::skip]
const LANGUAGE: Table = &[
    ("CL_VERSION_1_0", "100"), ("CL_VERSION_1_1", "110"), ("CL_VERSION_1_2", "120"), ("CL_VERSION_2_0", "200"),
    ("CL_VERSION_3_0", "300"),
    ("NULL", "((void*)0)"), ("__STDC__", "1"), ("__STDC_VERSION__", "199901L"), ("__opencl_c_int64", "1"),
    ("__DATE__", "\"Jan  1 1970\""), ("__TIME__", "\"00:00:00\""),
    ("__ENDIAN_LITTLE__", "1"), ("__LITTLE_ENDIAN__", "1"), ("__BYTE_ORDER__", "1234"),
    ("__ORDER_LITTLE_ENDIAN__", "1234"), ("__ORDER_BIG_ENDIAN__", "4321"),
    ("CHAR_BIT", "8"), ("CHAR_MAX", "127"), ("CHAR_MIN", "(-128)"), ("SCHAR_MAX", "127"), ("SCHAR_MIN", "(-128)"),
    ("UCHAR_MAX", "255"),
    ("SHRT_MAX", "32767"), ("SHRT_MIN", "(-32768)"), ("USHRT_MAX", "65535"),
    ("INT_MAX", "2147483647"), ("INT_MIN", "(-2147483647-1)"), ("UINT_MAX", "0xffffffff"),
    ("LONG_MAX", "0x7fffffffffffffffL"), ("LONG_MIN", "(-0x7fffffffffffffffL-1)"),
    ("ULONG_MAX", "0xffffffffffffffffUL"),
    ("__CHAR_BIT__", "8"), ("__INT_MAX__", "2147483647"), ("__FLT_MAX__", "FLT_MAX"), ("__FLT_MIN__", "FLT_MIN"),
    ("__FLT_EPSILON__", "FLT_EPSILON"),
    ("FLT_DIG", "6"), ("FLT_MANT_DIG", "24"), ("FLT_RADIX", "2"), ("FLT_EPSILON", "0x1.0p-23f"),
    ("FLT_MAX", "0x1.fffffep127f"), ("FLT_MIN", "0x1.0p-126f"), ("FLT_MAX_10_EXP", "+38"), ("FLT_MAX_EXP", "+128"),
    ("FLT_MIN_10_EXP", "-37"), ("FLT_MIN_EXP", "-125"),
    ("MAXFLOAT", "0x1.fffffep127f"), ("HUGE_VALF", "(__builtin_huge_valf())"), ("INFINITY", "(__builtin_inff())"),
    ("NAN", "(__builtin_nanf(\"\"))"), ("FP_ILOGB0", "(-2147483647-1)"), ("FP_ILOGBNAN", "2147483647"),
];

/// As in clang, these and `M_PI` exist without `cl_khr_fp64` too, where their constants become floats.
#[rustfmt::skip]
const DOUBLE: Table = &[
    ("DBL_DIG", "15"), ("DBL_MANT_DIG", "53"), ("DBL_RADIX", "2"), ("DBL_EPSILON", "0x1.0p-52"),
    ("DBL_MAX", "0x1.fffffffffffffp1023"), ("DBL_MIN", "0x1.0p-1022"), ("DBL_MAX_10_EXP", "+308"),
    ("DBL_MAX_EXP", "+1024"), ("DBL_MIN_10_EXP", "-307"), ("DBL_MIN_EXP", "-1021"),
    ("HUGE_VAL", "(__builtin_huge_val())"),
];

#[rustfmt::skip]
const HALF: Table = &[
    ("HALF_DIG", "3"), ("HALF_MANT_DIG", "11"), ("HALF_RADIX", "2"), ("HALF_EPSILON", "0x1.0p-10h"),
    ("HALF_MAX", "0x1.ffcp15h"), ("HALF_MIN", "0x1.0p-14h"), ("HALF_MAX_10_EXP", "+4"), ("HALF_MAX_EXP", "+16"),
    ("HALF_MIN_10_EXP", "-4"), ("HALF_MIN_EXP", "-13"),
];

/// After `M_`, and before `_F` for `float` or `_H` for `half`.
#[rustfmt::skip]
const MATH: Table = &[
    ("E", "2.71828182845904523536"), ("LOG2E", "1.44269504088896340736"), ("LOG10E", "0.434294481903251827651"),
    ("LN2", "0.693147180559945309417"), ("LN10", "2.30258509299404568402"), ("PI", "3.14159265358979323846"),
    ("PI_2", "1.57079632679489661923"), ("PI_4", "0.785398163397448309616"), ("1_PI", "0.318309886183790671538"),
    ("2_PI", "0.636619772367581343076"), ("2_SQRTPI", "1.12837916709551257390"), ("SQRT2", "1.41421356237309504880"),
    ("SQRT1_2", "0.707106781186547524401"),
];

/// After `CLK_`: fences, samplers, channel orders and channel types.
#[rustfmt::skip]
const CLK: Table = &[
    ("LOCAL_MEM_FENCE", "0x01"), ("GLOBAL_MEM_FENCE", "0x02"), ("IMAGE_MEM_FENCE", "0x04"),
    ("NORMALIZED_COORDS_FALSE", "0"), ("NORMALIZED_COORDS_TRUE", "1"),
    ("ADDRESS_NONE", "0"), ("ADDRESS_CLAMP_TO_EDGE", "2"), ("ADDRESS_CLAMP", "4"), ("ADDRESS_REPEAT", "6"),
    ("ADDRESS_MIRRORED_REPEAT", "8"),
    ("FILTER_NEAREST", "0x10"), ("FILTER_LINEAR", "0x20"),
    ("R", "0x10B0"), ("A", "0x10B1"), ("RG", "0x10B2"), ("RA", "0x10B3"), ("RGB", "0x10B4"), ("RGBA", "0x10B5"),
    ("BGRA", "0x10B6"), ("ARGB", "0x10B7"), ("INTENSITY", "0x10B8"), ("LUMINANCE", "0x10B9"), ("Rx", "0x10BA"),
    ("RGx", "0x10BB"), ("RGBx", "0x10BC"), ("DEPTH", "0x10BD"), ("DEPTH_STENCIL", "0x10BE"), ("sRGB", "0x10BF"),
    ("sRGBx", "0x10C0"), ("sRGBA", "0x10C1"), ("sBGRA", "0x10C2"), ("ABGR", "0x10C3"),
    ("SNORM_INT8", "0x10D0"), ("SNORM_INT16", "0x10D1"), ("UNORM_INT8", "0x10D2"), ("UNORM_INT16", "0x10D3"),
    ("UNORM_SHORT_565", "0x10D4"), ("UNORM_SHORT_555", "0x10D5"), ("UNORM_INT_101010", "0x10D6"),
    ("SIGNED_INT8", "0x10D7"), ("SIGNED_INT16", "0x10D8"), ("SIGNED_INT32", "0x10D9"), ("UNSIGNED_INT8", "0x10DA"),
    ("UNSIGNED_INT16", "0x10DB"), ("UNSIGNED_INT32", "0x10DC"), ("HALF_FLOAT", "0x10DD"), ("FLOAT", "0x10DE"),
    ("UNORM_INT24", "0x10DF"), ("UNORM_INT_101010_2", "0x10E0"),
];

const KERNEL_EXEC: &str =
    "(X, typen) __kernel __attribute__((work_group_size_hint(X, 1, 1))) __attribute__((vec_type_hint(typen)))";

/// Extensions that are defined against OpenCL C 2.0, and that clang announces in no earlier version.
const LATE_EXTENSIONS: [&str; 3] = ["cl_khr_subgroups", "cl_khr_mipmap_image", "cl_khr_mipmap_image_writes"];

pub fn find(name: &str, options: &BuildOptions, target: &Target) -> Option<Predefined> {
    let operator = match name {
        "__LINE__" => Operator::Line,
        "__FILE__" => Operator::File,
        "__COUNTER__" => Operator::Counter,
        "__has_include" => Operator::HasInclude,
        "__has_builtin" => Operator::HasBuiltin,
        "__has_attribute" => Operator::HasAttribute,
        "__has_feature" | "__has_extension" => Operator::HasFeature,
        "kernel_exec" | "__kernel_exec" => return Some(Predefined::Text(KERNEL_EXEC.to_owned())),
        "ATOMIC_VAR_INIT" if options.language_version() >= 200 => return Some(Predefined::Text("(x) (x)".to_owned())),
        _ => return value(name, options, target).map(|value| Predefined::Text(format!(" {value}"))),
    };
    Some(Predefined::Operator(operator))
}

fn value(name: &str, options: &BuildOptions, target: &Target) -> Option<String> {
    if let Some((_, value)) = target.macros.iter().find(|(vendor_name, _)| vendor_name == name) {
        return Some(value.clone());
    }
    let version = options.language_version();
    let flag = |is_set: bool| is_set.then(|| "1".to_owned());
    match name {
        "__OPENCL_VERSION__" => Some(target.opencl_version.to_string()),
        "__OPENCL_C_VERSION__" => Some(version.to_string()),
        "__SIZEOF_POINTER__" | "__SIZEOF_SIZE_T__" => Some(target.pointer_bytes.to_string()),
        "__LP64__" | "_LP64" => flag(target.pointer_bytes == 8),
        "__IMAGE_SUPPORT__" => flag(target.images),
        "__FAST_RELAXED_MATH__" => flag(options.fast_relaxed_math),
        "__FINITE_MATH_ONLY__" => Some(u8::from(options.finite_math_only).to_string()),
        "ATOMIC_FLAG_INIT" if version >= 200 => Some("0".to_owned()),
        _ if name.starts_with("cl") => {
            flag(target.has_extension(name) && (version >= 200 || !LATE_EXTENSIONS.contains(&name)))
        }
        _ if !name.starts_with(|c: char| c == '_' || c.is_ascii_uppercase()) => None,
        _ if version >= 200 && target.features.iter().any(|feature| feature == name) => flag(true),
        _ => constant(name, target),
    }
}

fn constant(name: &str, target: &Target) -> Option<String> {
    let look_up = |table: Table, name: &str| table.iter().find(|(known, _)| *known == name).map(|&(_, value)| value);
    let has_half = || target.has_extension("cl_khr_fp16");
    if let Some(name) = name.strip_prefix("M_") {
        let (name, suffix, exists) = match name.rsplit_once('_') {
            Some((name, "F")) => (name, "f", true),
            Some((name, "H")) => (name, "h", has_half()),
            _ => (name, "", true),
        };
        return look_up(MATH, name).filter(|_| exists).map(|digits| [digits, suffix].concat());
    }
    let value = match name.strip_prefix("CLK_") {
        Some(name) => look_up(CLK, name),
        None => look_up(LANGUAGE, name)
            .or_else(|| look_up(DOUBLE, name))
            .or_else(|| look_up(HALF, name).filter(|_| has_half())),
    };
    value.map(str::to_owned)
}
