//! Every built-in function, as rows of names and generic prototypes.
//!
//! For example, `"f{min,max}" => Form(REAL, VECTOR, "TN(TN, T)")` declares `fmin` and `fmax` for `float2(float2, float)`,
//! `double4(double4, double)` and so on. A name may hold `{a,b}` alternatives. A prototype's types are OpenCL's own, or:
//!
//! | Part | Meaning |
//! |---|---|
//! | `T` | each element of the form's family |
//! | `I`, `U`, `W` | the signed and the unsigned integer of `T`'s size, and the integer twice as wide |
//! | `R` | what a comparison gives: `int` for a scalar, else `I` |
//! | `D` | the element in the function's name |
//! | suffix `N` | each of the form's widths |
//! | suffixes `C`, `P` | the lanes of image `T`'s coordinates, and of its pixels |
//! | `shared` | a pointer to each of global, local and, if the language version has it, generic memory |
//! | `writable` | the same, and private |
//! | `readable` | the same, and private and constant |

use super::Element::{self, *};
use super::{Access, ImageKind};

pub struct Row {
    /// Separated by spaces.
    pub names: &'static str,
    pub forms: &'static [Form],
    pub group: Group,
    pub needs: Needs,
}

/// One generic prototype: the elements that `T` stands for, the vector widths that `N` stands for, and the text. With
/// no widths, `N` is the number in the function's name.
pub struct Form(pub Family, pub &'static [u8], pub &'static str);

/// A set of element types.
pub type Family = fn(Element) -> bool;

/// Which emitter turns a call into IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    WorkItem,
    Synchronization,
    Atomic,
    Collective,
    Float,
    Geometric,
    Integer,
    Relational,
    Shuffle,
    Convert,
    Memory,
    Block,
    Image,
    Media,
    IntegerDot,
}

/// What a device or a build must have for a function to exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    Nothing,
    Images,
    /// OpenCL C 2.0 or later.
    Version2,
    /// OpenCL C 2.0, or 3.0 with this feature.
    Feature(&'static str),
    SubGroups,
    Extension(&'static str),
}

/// The extension under which the library is compiled. No device has it.
pub const LIBRARY_EXTENSION: &str = "cl_clscope_library";
pub const GENERIC_SPACE: Needs = Needs::Feature("__opencl_c_generic_address_space");
const WORK_GROUP: Needs = Needs::Feature("__opencl_c_work_group_collective_functions");
const BALLOT: Needs = Needs::Extension("cl_khr_subgroup_ballot");
const VOTE: Needs = Needs::Extension("cl_khr_subgroup_non_uniform_vote");
const ARITHMETIC: Needs = Needs::Extension("cl_khr_subgroup_non_uniform_arithmetic");
const INTEL: Needs = Needs::Extension("cl_intel_subgroups");
const INTEL_SHORT: Needs = Needs::Extension("cl_intel_subgroups_short");
const MEDIA: Needs = Needs::Extension("cl_amd_media_ops");
const DOT: Needs = Needs::Extension("cl_khr_integer_dot_product");
const MEDIA2: Needs = Needs::Extension("cl_amd_media_ops2");

const REAL: Family = Element::is_float;
const INTEGER: Family = Element::is_integer;
const SIGNED: Family = Element::is_signed_integer;
const NUMBER: Family = |element| element.is_float() || element.is_integer();
const FLOAT: Family = |element| element == Float;
const FLOAT_OR_DOUBLE: Family = |element| matches!(element, Float | Double);
const UINT: Family = |element| element == UInt;
const USHORT: Family = |element| element == UShort;
const INT32: Family = |element| matches!(element, Int | UInt);
const INT32_OR_64: Family = |element| matches!(element, Int | UInt | Long | ULong);
const BELOW_64: Family = |element| element.is_integer() && !matches!(element, Long | ULong);
const ATOMIC: Family = |element| INT32_OR_64(element) || FLOAT_OR_DOUBLE(element);
const COLLECTIVE: Family = |element| INT32_OR_64(element) || element.is_float();
const IMAGE: Family = |element| matches!(element, Image(..));
const PLANAR: Family = |element| matches!(element, Image(kind, _) if kind.dimensions() == 2);
const TALL: Family = |element| matches!(element, Image(kind, _) if kind.dimensions() > 1);
const VOLUME: Family = |element| matches!(element, Image(ImageKind::Image3d, _));
const ARRAY: Family = |element| matches!(element, Image(kind, _) if kind.is_array());
const SAMPLED: Family = |element| matches!(element, Image(kind, Access::ReadOnly) if kind != ImageKind::Image1dBuffer);
const READ: Family = |element| matches!(element, Image(_, Access::ReadOnly | Access::ReadWrite));
const WRITTEN: Family = |element| matches!(element, Image(_, Access::WriteOnly | Access::ReadWrite));
const COLOR: Family = |element| matches!(element, Image(kind, _) if !kind.is_depth());
const SAMPLED_COLOR: Family = |element| SAMPLED(element) && COLOR(element);
const READ_COLOR: Family = |element| READ(element) && COLOR(element);
const WRITTEN_COLOR: Family = |element| WRITTEN(element) && COLOR(element);
const READ_2D: Family = |element| READ(element) && matches!(element, Image(ImageKind::Image2d, _));
const WRITTEN_2D: Family = |element| WRITTEN(element) && matches!(element, Image(ImageKind::Image2d, _));

const ALL: &[u8] = &[1, 2, 3, 4, 8, 16];
const VECTOR: &[u8] = &[2, 3, 4, 8, 16];
const EVEN: &[u8] = &[2, 4, 8, 16];
const SHORT: &[u8] = &[1, 2, 3, 4];
const ONE: &[u8] = &[1];
/// The width is in the name, as in `vload4`.
const NAMED: &[u8] = &[];

/// A prototype with nothing generic in it.
const fn plain(prototype: &'static str) -> Form {
    Form(UINT, ONE, prototype)
}

macro_rules! rows {
    ($($group:ident { $($names:literal $(if $needs:expr)? => $($form:expr),+;)* })*) => {
        &[$($(Row { names: $names, forms: &[$($form),+], group: Group::$group, needs: rows!(@needs $($needs)?) }),*),*]
    };
    (@needs) => { Needs::Nothing };
    (@needs $needs:expr) => { $needs };
}

pub static ROWS: &[Row] = rows! {
    WorkItem {
        "get_{global_id,local_id,group_id,global_size,local_size,num_groups,global_offset}" => plain("size_t(uint)");
        "get_work_dim" => plain("uint()");
        "get_enqueued_local_size" if Needs::Version2 => plain("size_t(uint)");
        "get_{global,local}_linear_id" if Needs::Version2 => plain("size_t()");
        "get_{,max_}sub_group_size get_{,enqueued_}num_sub_groups get_sub_group_{,local_}id" if Needs::SubGroups =>
            plain("uint()");
    }
    Float {
        "{,a}{sin,cos,tan}{,h,pi} exp{,2,10,m1} log{,2,10,1p,b} {,r}sqrt cbrt erf{,c} {l,t}gamma fabs floor ceil \
         trunc rint round degrees radians sign" => Form(REAL, ALL, "TN(TN)");
        "pow{,r} atan2{,pi} copysign fdim fmod hypot {max,min}mag nextafter remainder" => Form(REAL, ALL, "TN(TN, TN)");
        "f{min,max}" => Form(REAL, ALL, "TN(TN, TN)"), Form(REAL, VECTOR, "TN(TN, T)");
        "mad fma" => Form(REAL, ALL, "TN(TN, TN, TN)");
        "mix" => Form(REAL, ALL, "TN(TN, TN, TN)"), Form(REAL, VECTOR, "TN(TN, TN, T)");
        "step" => Form(REAL, ALL, "TN(TN, TN)"), Form(REAL, VECTOR, "TN(T, TN)");
        "smoothstep" => Form(REAL, ALL, "TN(TN, TN, TN)"), Form(REAL, VECTOR, "TN(T, T, TN)");
        "pown rootn" => Form(REAL, ALL, "TN(TN, intN)");
        "ldexp" => Form(REAL, ALL, "TN(TN, intN)"), Form(REAL, VECTOR, "TN(TN, int)");
        "ilogb" => Form(REAL, ALL, "intN(TN)");
        "nan" => Form(REAL, ALL, "TN(UN)");
        "fract modf sincos" => Form(REAL, ALL, "TN(TN, writable TN*)");
        "frexp lgamma_r" => Form(REAL, ALL, "TN(TN, writable intN*)");
        "remquo" => Form(REAL, ALL, "TN(TN, TN, writable intN*)");
        "{native,half}_{sin,cos,tan,exp,exp2,exp10,log,log2,log10,sqrt,rsqrt,recip}" => Form(FLOAT, ALL, "TN(TN)");
        "{native,half}_{divide,powr}" => Form(FLOAT, ALL, "TN(TN, TN)");
    }
    Integer {
        "min max" => Form(NUMBER, ALL, "TN(TN, TN)"), Form(NUMBER, VECTOR, "TN(TN, T)");
        "clamp" => Form(NUMBER, ALL, "TN(TN, TN, TN)"), Form(NUMBER, VECTOR, "TN(TN, T, T)");
        "abs" => Form(INTEGER, ALL, "UN(TN)");
        "abs_diff" => Form(INTEGER, ALL, "UN(TN, TN)");
        "clz popcount" => Form(INTEGER, ALL, "TN(TN)");
        "ctz" if Needs::Version2 => Form(INTEGER, ALL, "TN(TN)");
        "{add,sub}_sat {,r}hadd mul_hi rotate" => Form(INTEGER, ALL, "TN(TN, TN)");
        "mad_{hi,sat}" => Form(INTEGER, ALL, "TN(TN, TN, TN)");
        "mul24" => Form(INT32, ALL, "TN(TN, TN)");
        "mad24" => Form(INT32, ALL, "TN(TN, TN, TN)");
        "upsample" => Form(BELOW_64, ALL, "WN(TN, UN)");
    }
    Geometric {
        "dot distance" => Form(REAL, SHORT, "T(TN, TN)");
        "length" => Form(REAL, SHORT, "T(TN)");
        "normalize" => Form(REAL, SHORT, "TN(TN)");
        "cross" => Form(REAL, &[3, 4], "TN(TN, TN)");
        "fast_distance" => Form(FLOAT, SHORT, "T(TN, TN)");
        "fast_length" => Form(FLOAT, SHORT, "T(TN)");
        "fast_normalize" => Form(FLOAT, SHORT, "TN(TN)");
    }
    Relational {
        "is{,not}equal is{greater,less}{,equal} islessgreater is{,un}ordered" => Form(REAL, ALL, "RN(TN, TN)");
        "is{finite,inf,nan,normal} signbit" => Form(REAL, ALL, "RN(TN)");
        "any all" => Form(SIGNED, ALL, "int(TN)");
        "bitselect" => Form(NUMBER, ALL, "TN(TN, TN, TN)");
        "select" => Form(NUMBER, ALL, "TN(TN, TN, IN)"), Form(NUMBER, ALL, "TN(TN, TN, UN)");
    }
    Shuffle {
        "shuffle" => Form(NUMBER, EVEN, "T2(TN, U2)"), Form(NUMBER, EVEN, "T4(TN, U4)"),
            Form(NUMBER, EVEN, "T8(TN, U8)"), Form(NUMBER, EVEN, "T16(TN, U16)");
        "shuffle2" => Form(NUMBER, EVEN, "T2(TN, TN, U2)"), Form(NUMBER, EVEN, "T4(TN, TN, U4)"),
            Form(NUMBER, EVEN, "T8(TN, TN, U8)"), Form(NUMBER, EVEN, "T16(TN, TN, U16)");
    }
    Convert {
        "convert_{,u}{char,short,int,long}{,2,3,4,8,16}{,_sat}{,_rte,_rtz,_rtp,_rtn} \
         convert_{float,double,half}{,2,3,4,8,16}{,_rte,_rtz,_rtp,_rtn}" => Form(NUMBER, NAMED, "DN(TN)");
    }
    Memory {
        "vload{2,3,4,8,16}" => Form(NUMBER, NAMED, "TN(size_t, const readable T*)");
        "vstore{2,3,4,8,16}" => Form(NUMBER, NAMED, "void(TN, size_t, writable T*)");
        "vload{,a}_half{,2,3,4,8,16}" => Form(FLOAT, NAMED, "TN(size_t, const readable half*)");
        "vstore{,a}_half{,2,3,4,8,16}{,_rte,_rtz,_rtp,_rtn}" =>
            Form(FLOAT_OR_DOUBLE, NAMED, "void(TN, size_t, writable half*)");
        "async_work_group_copy" => Form(NUMBER, ALL, "event_t(local TN*, const global TN*, size_t, event_t)"),
            Form(NUMBER, ALL, "event_t(global TN*, const local TN*, size_t, event_t)");
        "async_work_group_strided_copy" =>
            Form(NUMBER, ALL, "event_t(local TN*, const global TN*, size_t, size_t, event_t)"),
            Form(NUMBER, ALL, "event_t(global TN*, const local TN*, size_t, size_t, event_t)");
        "prefetch" => Form(NUMBER, ALL, "void(const global TN*, size_t)");
        "to_global" if GENERIC_SPACE => plain("global void*(const generic void*)");
        "to_local" if GENERIC_SPACE => plain("local void*(const generic void*)");
        "to_private" if GENERIC_SPACE => plain("private void*(const generic void*)");
        "get_fence" if GENERIC_SPACE => plain("uint(const generic void*)");
    }
    Block {
        "intel_sub_group_block_read{,_ui}{,2,4,8}" if INTEL =>
            Form(UINT, NAMED, "TN(const global T*)"), Form(READ_2D, NAMED, "uintN(T, int2)");
        "intel_sub_group_block_write{,_ui}{,2,4,8}" if INTEL =>
            Form(UINT, NAMED, "void(global T*, TN)"), Form(WRITTEN_2D, NAMED, "void(T, int2, uintN)");
        "intel_sub_group_block_read_us{,2,4,8}" if INTEL_SHORT =>
            Form(USHORT, NAMED, "TN(const global T*)"), Form(READ_2D, NAMED, "ushortN(T, int2)");
        "intel_sub_group_block_write_us{,2,4,8}" if INTEL_SHORT =>
            Form(USHORT, NAMED, "void(global T*, TN)"), Form(WRITTEN_2D, NAMED, "void(T, int2, ushortN)");
    }
    Synchronization {
        "barrier {,read_,write_}mem_fence" => plain("void(uint)");
        "wait_group_events" => plain("void(int, writable event_t*)");
        "work_group_barrier" if Needs::Version2 => plain("void(uint)"), plain("void(uint, memory_scope)");
        "sub_group_barrier" if Needs::SubGroups => plain("void(uint)"), plain("void(uint, memory_scope)");
        "atomic_work_item_fence" if Needs::Version2 => plain("void(uint, memory_order, memory_scope)");
    }
    Atomic {
        "atomic_{add,sub,min,max,and,or,xor}" => Form(INT32, ONE, "T(volatile shared T*, T)");
        "atomic_xchg" => Form(INT32, ONE, "T(volatile shared T*, T)"), Form(FLOAT, ONE, "T(volatile shared T*, T)");
        "atomic_{inc,dec}" => Form(INT32, ONE, "T(volatile shared T*)");
        "atomic_cmpxchg" => Form(INT32, ONE, "T(volatile shared T*, T, T)");
        // The 64-bit ones need no extension here: a kernel that a device cannot run can still be inspected.
        "atom_{add,sub,min,max,and,or,xor,xchg}" => Form(INT32_OR_64, ONE, "T(volatile shared T*, T)");
        "atom_{inc,dec}" => Form(INT32_OR_64, ONE, "T(volatile shared T*)");
        "atom_cmpxchg" => Form(INT32_OR_64, ONE, "T(volatile shared T*, T, T)");
        "atomic_{init,store}" if Needs::Version2 => Form(ATOMIC, ONE, "void(volatile shared atomic T*, T)");
        "atomic_store_explicit" if Needs::Version2 => Form(ATOMIC, ONE, "void(volatile shared atomic T*, T, memory_order)"),
            Form(ATOMIC, ONE, "void(volatile shared atomic T*, T, memory_order, memory_scope)");
        "atomic_load" if Needs::Version2 => Form(ATOMIC, ONE, "T(volatile shared atomic T*)");
        "atomic_load_explicit" if Needs::Version2 => Form(ATOMIC, ONE, "T(volatile shared atomic T*, memory_order)"),
            Form(ATOMIC, ONE, "T(volatile shared atomic T*, memory_order, memory_scope)");
        "atomic_exchange" if Needs::Version2 => Form(ATOMIC, ONE, "T(volatile shared atomic T*, T)");
        "atomic_exchange_explicit" if Needs::Version2 => Form(ATOMIC, ONE, "T(volatile shared atomic T*, T, memory_order)"),
            Form(ATOMIC, ONE, "T(volatile shared atomic T*, T, memory_order, memory_scope)");
        "atomic_compare_exchange_{strong,weak}" if Needs::Version2 =>
            Form(ATOMIC, ONE, "bool(volatile shared atomic T*, writable T*, T)");
        "atomic_compare_exchange_{strong,weak}_explicit" if Needs::Version2 =>
            Form(ATOMIC, ONE, "bool(volatile shared atomic T*, writable T*, T, memory_order, memory_order)"),
            Form(ATOMIC, ONE, "bool(volatile shared atomic T*, writable T*, T, memory_order, memory_order, memory_scope)");
        "atomic_fetch_{add,sub,min,max,and,or,xor}" if Needs::Version2 =>
            Form(INT32_OR_64, ONE, "T(volatile shared atomic T*, T)");
        "atomic_fetch_{add,sub,min,max,and,or,xor}_explicit" if Needs::Version2 =>
            Form(INT32_OR_64, ONE, "T(volatile shared atomic T*, T, memory_order)"),
            Form(INT32_OR_64, ONE, "T(volatile shared atomic T*, T, memory_order, memory_scope)");
        "atomic_flag_test_and_set" if Needs::Version2 => plain("bool(volatile shared atomic int*)");
        "atomic_flag_test_and_set_explicit" if Needs::Version2 => plain("bool(volatile shared atomic int*, memory_order)"),
            plain("bool(volatile shared atomic int*, memory_order, memory_scope)");
        "atomic_flag_clear" if Needs::Version2 => plain("void(volatile shared atomic int*)");
        "atomic_flag_clear_explicit" if Needs::Version2 => plain("void(volatile shared atomic int*, memory_order)"),
            plain("void(volatile shared atomic int*, memory_order, memory_scope)");
    }
    Collective {
        "work_group_{all,any}" if WORK_GROUP => plain("int(int)");
        "work_group_{reduce,scan_inclusive,scan_exclusive}_{add,min,max}" if WORK_GROUP => Form(COLLECTIVE, ONE, "T(T)");
        "work_group_broadcast" if WORK_GROUP => Form(COLLECTIVE, ONE, "T(T, size_t)"),
            Form(COLLECTIVE, ONE, "T(T, size_t, size_t)"), Form(COLLECTIVE, ONE, "T(T, size_t, size_t, size_t)");
        "sub_group_{all,any}" if Needs::SubGroups => plain("int(int)");
        "sub_group_{reduce,scan_inclusive,scan_exclusive}_{add,min,max}" if Needs::SubGroups => Form(NUMBER, ONE, "T(T)");
        "sub_group_broadcast" if Needs::SubGroups => Form(NUMBER, ALL, "TN(TN, uint)");
        "sub_group_shuffle{,_xor}" if Needs::Extension("cl_khr_subgroup_shuffle") => Form(NUMBER, ONE, "T(T, uint)");
        "sub_group_shuffle_{up,down}" if Needs::Extension("cl_khr_subgroup_shuffle_relative") =>
            Form(NUMBER, ONE, "T(T, uint)");
        "sub_group_elect" if VOTE => plain("int()");
        "sub_group_non_uniform_{all,any}" if VOTE => plain("int(int)");
        "sub_group_non_uniform_all_equal" if VOTE => Form(NUMBER, ONE, "int(T)");
        "sub_group_non_uniform_{reduce,scan_inclusive,scan_exclusive}_{add,mul,min,max}" if ARITHMETIC =>
            Form(NUMBER, ONE, "T(T)");
        "sub_group_non_uniform_{reduce,scan_inclusive,scan_exclusive}_{and,or,xor}" if ARITHMETIC =>
            Form(INTEGER, ONE, "T(T)");
        "sub_group_non_uniform_{reduce,scan_inclusive,scan_exclusive}_logical_{and,or,xor}" if ARITHMETIC =>
            plain("int(int)");
        "sub_group_non_uniform_broadcast" if BALLOT => Form(NUMBER, ALL, "TN(TN, uint)");
        "sub_group_broadcast_first" if BALLOT => Form(NUMBER, ONE, "T(T)");
        "sub_group_ballot" if BALLOT => plain("uint4(int)");
        "sub_group_inverse_ballot" if BALLOT => plain("int(uint4)");
        "sub_group_ballot_bit_extract" if BALLOT => plain("int(uint4, uint)");
        "sub_group_ballot_{bit_count,inclusive_scan,exclusive_scan,find_lsb,find_msb}" if BALLOT => plain("uint(uint4)");
        "get_sub_group_{eq,ge,gt,le,lt}_mask" if BALLOT => plain("uint4()");
        "intel_sub_group_shuffle{,_xor}" if INTEL => Form(NUMBER, ALL, "TN(TN, uint)");
        "intel_sub_group_shuffle_{up,down}" if INTEL => Form(NUMBER, ALL, "TN(TN, TN, uint)");
    }
    Image {
        "read_imagef" if Needs::Images => Form(SAMPLED, ONE, "floatP(T, sampler_t, intC)"),
            Form(SAMPLED, ONE, "floatP(T, sampler_t, floatC)"), Form(READ, ONE, "floatP(T, intC)");
        "read_image{i,ui,h}" if Needs::Images => Form(SAMPLED_COLOR, ONE, "D4(T, sampler_t, intC)"),
            Form(SAMPLED_COLOR, ONE, "D4(T, sampler_t, floatC)"), Form(READ_COLOR, ONE, "D4(T, intC)");
        "write_imagef" if Needs::Images => Form(WRITTEN, ONE, "void(T, intC, floatP)");
        "write_image{i,ui,h}" if Needs::Images => Form(WRITTEN_COLOR, ONE, "void(T, intC, D4)");
        "get_image_{width,channel_order,channel_data_type}" if Needs::Images => Form(IMAGE, ONE, "int(T)");
        "get_image_height" if Needs::Images => Form(TALL, ONE, "int(T)");
        "get_image_depth" if Needs::Images => Form(VOLUME, ONE, "int(T)");
        "get_image_dim" if Needs::Images => Form(PLANAR, ONE, "int2(T)"), Form(VOLUME, ONE, "int4(T)");
        "get_image_array_size" if Needs::Images => Form(ARRAY, ONE, "size_t(T)");
        "__image_{width,height,depth,array_size,levels,row_pitch,slice_pitch,pixel_bytes,channel_order,channel_data_type}"
            if Needs::Extension(LIBRARY_EXTENSION) => plain("int(const global uchar*)");
    }
    IntegerDot {
        "dot" if DOT => plain("uint(uchar4, uchar4)"), plain("int(char4, char4)"), plain("int(uchar4, char4)"),
            plain("int(char4, uchar4)");
        "dot_acc_sat" if DOT => plain("uint(uchar4, uchar4, uint)"), plain("int(char4, char4, int)"),
            plain("int(uchar4, char4, int)"), plain("int(char4, uchar4, int)");
        "dot_4x8packed_uu_uint" if DOT => plain("uint(uint, uint)");
        "dot_4x8packed_{ss,us,su}_int" if DOT => plain("int(uint, uint)");
        "dot_acc_sat_4x8packed_uu_uint" if DOT => plain("uint(uint, uint, uint)");
        "dot_acc_sat_4x8packed_{ss,us,su}_int" if DOT => plain("int(uint, uint, int)");
        "arm_dot" if Needs::Extension("cl_arm_integer_dot_product_int8") =>
            plain("uint(uchar4, uchar4)"), plain("int(char4, char4)");
        "arm_dot_acc" if Needs::Extension("cl_arm_integer_dot_product_accumulate_int8") =>
            plain("uint(uchar4, uchar4, uint)"), plain("int(char4, char4, int)");
        "arm_dot_acc_sat" if Needs::Extension("cl_arm_integer_dot_product_accumulate_saturate_int8") =>
            plain("uint(uchar4, uchar4, uint)"), plain("int(char4, char4, int)");
    }
    Media {
        "amd_{bitalign,bytealign,lerp,sad,sadhi}" if MEDIA => Form(UINT, ALL, "TN(TN, TN, TN)");
        "amd_sad4" if MEDIA => plain("uint(uint4, uint4, uint)");
        "amd_pack" if MEDIA => plain("uint(float4)");
        "amd_unpack{0,1,2,3}" if MEDIA => Form(UINT, ALL, "floatN(TN)");
        "amd_bfe" if MEDIA2 => Form(INT32, ALL, "TN(TN, uintN, uintN)");
        "amd_bfm" if MEDIA2 => Form(UINT, ALL, "TN(TN, TN)");
        "amd_{min3,max3,median3}" if MEDIA2 => Form(INT32, ALL, "TN(TN, TN, TN)"), Form(FLOAT, ALL, "TN(TN, TN, TN)");
        "amd_{msad,sadw,sadd}" if MEDIA2 => Form(UINT, ALL, "TN(TN, TN, TN)");
        "amd_{,m}qsad" if MEDIA2 => Form(UINT, ALL, "ulongN(ulongN, TN, ulongN)");
    }
};
